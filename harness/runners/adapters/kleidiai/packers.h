// The packers, under short names. Only kernels.c includes this.
#pragma once

#include "library.h"
#include "product.h"

// `s` is the shape, `c` the call and `w` the weights. The last arguments are those that differ.
#define LHS(id, name, where, ...)                                                                  \
    static size_t id##_size(const tw_kai_shape *s) {                                               \
        return kai_get_lhs_packed_size_lhs_##name(s->m, __VA_ARGS__, s->mr, s->kr, s->sr);         \
    }                                                                                              \
    static void id##_pack(const tw_kai_shape *s, const tw_kai_call *c) {                           \
        const size_t from = kai_get_lhs_offset_lhs_##name(c->row, c->lhs_stride);                  \
        const size_t to =                                                                          \
            kai_get_lhs_packed_offset_lhs_##name(c->row, __VA_ARGS__, s->mr, s->kr, s->sr);        \
        kai_run_lhs_##name(c->rows, __VA_ARGS__, s->mr, s->kr, s->sr, 0,                           \
                           (const void *)(c->lhs + from), c->lhs_stride, c->packed_lhs + to);      \
    }                                                                                              \
    static const tw_kai_lhs_packer id = {where, id##_size, id##_pack};

#define PIXELS(id, name)                                                                           \
    static size_t id##_size(const tw_kai_shape *s) {                                               \
        return kai_get_lhs_packed_size_lhs_imatmul_pack_##name(s->m, s->taps, s->k);               \
    }                                                                                              \
    static void id##_pack(const tw_kai_shape *s, const tw_kai_call *c) {                           \
        kai_run_lhs_imatmul_pack_##name(s->m, s->taps, s->k, c->offsets, (size_t)c->lhs,           \
                                        c->padding, c->packed_lhs);                                \
    }                                                                                              \
    static const tw_kai_lhs_packer id = {"groups=1", id##_size, id##_pack};

// `form` gives the arguments of the library's two functions, and the rest is the packer's row.
#define RHS(id, name, form, ...)                                                                   \
    static size_t id##_size(const tw_kai_shape *s) {                                               \
        return kai_get_rhs_packed_size_rhs_##name(s->n, form##_SIZE);                              \
    }                                                                                              \
    static void id##_pack(const tw_kai_shape *s, const tw_kai_weights *w, void *packed) {          \
        kai_run_rhs_##name(form(rhs_##name));                                                      \
    }                                                                                              \
    static const tw_kai_rhs_packer id = {id##_size, id##_pack, __VA_ARGS__};

#define TILED 1, s->n, s->k, s->nr, s->kr, s->sr
#define FLOATS(name) TILED, w->stride, w->values, w->bias, NULL, packed, 0, NULL
#define FLOATS_SIZE s->k
#define TILED_FLOATS FLOATS
#define TILED_FLOATS_SIZE s->k, s->nr, s->kr
#define BYTES(name) TILED, w->stride, w->values, w->bias, w->scales, packed, 0, &w->qsi8
#define BYTES_SIZE s->k
#define FLOAT_TAPS(name) s->n, s->taps, s->k, w->stride, w->values, w->bias, packed
#define FLOAT_TAPS_SIZE s->taps, s->k
#define BYTE_TAPS(name)                                                                            \
    s->n, s->taps, s->k, w->stride, w->values, w->bias, w->scales, packed, &w->qsi8
#define BYTE_TAPS_SIZE s->taps, s->k
#define ROWS_OF_8(name) TILED, w->values, w->bias, w->scales, packed, 0, &w->qsi8
#define ROWS_OF_8_SIZE s->k, s->nr, s->kr, s->sr
#define ROWS_OF_4(name) TILED, w->values, w->bias, w->scales, packed, 0, &w->qs4
#define ROWS_OF_4_SIZE s->k, s->nr, s->kr, s->sr
#define BLOCKS(name)                                                                               \
    TILED, s->bl, w->values, w->stride, w->bias, w->scales, w->scale_stride, packed, 0,            \
        &(struct kai_##name##_params) {                                                            \
        1, 8, kai_dt_bf16                                                                          \
    }
#define BLOCKS_SIZE s->k, s->nr, s->kr, s->sr, s->bl, kai_dt_bf16
#define GGML_BLOCKS(name) TILED, s->bl, w->values, NULL, packed, 0, &w->qs4
#define GGML_BLOCKS_SIZE s->k, s->nr, s->kr, s->bl
#define OFFSET_BLOCKS(name)                                                                        \
    TILED, s->bl, w->values, w->offsets, w->bias, w->scales, packed, 0, &w->qs4
#define OFFSET_BLOCKS_SIZE s->k, s->nr, s->kr, s->bl

#define PER_ROW "dynamic=asymmetric dynamic_block=row dynamic_scales=f32"
#define PER_BLOCK "dynamic=symmetric dynamic_block=block dynamic_scales="
#define CHANNELS "block=row scales=f32 offsets=no sub_scales=none"
#define S4_BLOCKS "weights=s4 block>=32 block%32=0 K%block=0 sub_scales=none "
#define Q4_0 "weights=s4 block=32 K%32=0 sub_scales=none scales=f16 offsets=no bias=no"

// clang-format off
LHS(row_f32, quant_pack_qai8dxp_f32, PER_ROW, s->k)
LHS(row_f16, quant_pack_qai8dxp_f16_neon, PER_ROW, s->k)
LHS(block_f32, quant_pack_qsi8d32pscalef32_f32_neon, PER_BLOCK "f32", s->k, s->bl)
LHS(block_f16, quant_pack_qsi8d32pscalef32_f16_neon, PER_BLOCK "f32", s->k, s->bl)
LHS(q8_0, quant_pack_qsi8d32p_f32, PER_BLOCK "f16", s->k, s->bl)
LHS(q8_0_sme, quant_pack_qsi8d32p_f32_neon, PER_BLOCK "f16", s->k, s->bl)
LHS(bf16_1x4, quant_pack_bf16p1x4_f32_neon, "out_type=f32", s->k)
LHS(bf16_8x4, quant_pack_bf16p8x4_f32_neon, "out_type=f32", s->k)
LHS(bf16_2vl, pack_bf16p2vlx2_f32_sme, "out_type=f32", s->k)
LHS(x32_2vl, pack_f32p2vlx1_f32_sme, "", s->k)
LHS(x16_2vl, pack_x16p2vlx2_x16_sme, "", s->k)
LHS(x8_2vl, pack_x8p2vlx4_x8_sme, "", s->k)
PIXELS(x32_pixels, x32p2vlx1_x32p_sme)
PIXELS(x16_pixels, x16p2vlx2_x16p_sme)
PIXELS(x8_pixels, x8p2vlx4_x8p_sme)

RHS(f32_8, pack_kxn_f32p8x1biasf32_f32_f32_neon, FLOATS, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(f32_16vl, pack_kxn_f32p16vlx1b_f32_f32_sme, FLOATS, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(f32_kxn, pack_kxn_f32p2vlx1biasf32_f32_f32_sme, FLOATS, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(f32_nxk, pack_nxk_f32p2vlx1biasf32_f32_f32_sme, FLOATS, TW_KAI_NXK, TW_KAI_SAME, "")
RHS(f16_16, pack_kxn_f16p16x1biasf16_f16_f16_neon, FLOATS, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(f16_kxn, pack_kxn_x16p2vlx2b_x16_x16_sme, FLOATS, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(f16_nxk, pack_nxk_x16p2vlx2b_x16_x16_sme, FLOATS, TW_KAI_NXK, TW_KAI_SAME, "")
RHS(bf16_12, quant_pack_kxn_bf16p12x4biasf32_f32_neon, TILED_FLOATS, TW_KAI_KXN, TW_KAI_WIDENED, "")
RHS(bf16_kxn, pack_kxn_bf16p2vlx2b_f32_x32_sme, FLOATS, TW_KAI_KXN, TW_KAI_WIDENED, "")
RHS(qs8_kxn, pack_kxn_qsi8cxp2vlx4sb_qs8cx_f32_i32_sme, BYTES, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(f32_taps, imatmul_pack_kxn_x32p2vlx1b_x32_x32_sme, FLOAT_TAPS, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(f16_taps, imatmul_pack_kxn_x16p2vlx2b_x16_x16_sme, FLOAT_TAPS, TW_KAI_KXN, TW_KAI_SAME, "")
RHS(qs8_taps, imatmul_pack_kxn_qsi8cxp2vlx4sb_qs8cx_f32_i32_sme, BYTE_TAPS, TW_KAI_KXN, TW_KAI_SAME, "")

RHS(s8_nxk, pack_nxk_qsi8cxp_qsi8cx_neon, ROWS_OF_8, TW_KAI_NXK, TW_KAI_SAME, "weights=s8 " CHANNELS)
RHS(s8_kxn, pack_kxn_qsi8cxp_qsi8cx_neon, ROWS_OF_8, TW_KAI_KXN, TW_KAI_SAME, "weights=s8 " CHANNELS)
RHS(s4_nxk, pack_nxk_qsi4cxp_qs4cxs1s0, ROWS_OF_4, TW_KAI_NXK, TW_KAI_SIGNED_NIBBLES, "weights=s4 " CHANNELS)
RHS(s4_kxn, pack_kxn_qsi4cxp_qs4cxs1s0, ROWS_OF_4, TW_KAI_KXN, TW_KAI_SIGNED_NIBBLES, "weights=s4 " CHANNELS)
RHS(u4_nxk, pack_nxk_qsi4cxp_qs4cxs1s0, ROWS_OF_4, TW_KAI_NXK, TW_KAI_NIBBLES, "weights=s4 " CHANNELS)
RHS(u4_kxn, pack_kxn_qsi4cxp_qs4cxs1s0, ROWS_OF_4, TW_KAI_KXN, TW_KAI_NIBBLES, "weights=s4 " CHANNELS)
RHS(u4_sme, pack_nxk_qsi4cxps1s0_qsu4cxs1s0_neon, ROWS_OF_4, TW_KAI_NXK, TW_KAI_NIBBLES, "weights=s4 " CHANNELS)
RHS(c32_nxk, pack_nxk_qsi4c32p_qsu4c32s1s0, BLOCKS, TW_KAI_NXK, TW_KAI_NIBBLES, S4_BLOCKS "scales=bf16 offsets=no")
RHS(c32_kxn, pack_kxn_qsi4c32p_qsu4c32s1s0, BLOCKS, TW_KAI_KXN, TW_KAI_NIBBLES, S4_BLOCKS "scales=bf16 offsets=no")
RHS(a32_nxk, pack_nxk_qai4c32p_qau4c32s0s1_f32_f32_f32_neon, OFFSET_BLOCKS, TW_KAI_NXK, TW_KAI_SWAPPED_NIBBLES, S4_BLOCKS "scales=f32 offsets=yes")
RHS(q4_0, pack_nxk_qsi4c32pscalef16_qsu4c32s16s0, GGML_BLOCKS, TW_KAI_NXK, TW_KAI_Q4_0, Q4_0)
RHS(q4_0_sme, pack_nxk_qsi4c32ps1s0scalef16_qsu4c32s16s0_neon, GGML_BLOCKS, TW_KAI_NXK, TW_KAI_Q4_0, Q4_0)
// clang-format on
