#include "../kleidiai/library.h"
#include "confirm.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define TILES(kernel) kai_get_nr_##kernel(), kai_get_kr_##kernel(), kai_get_sr_##kernel()
#define ROW_TILES(kernel) kai_get_mr_##kernel(), kai_get_kr_##kernel(), kai_get_sr_##kernel()

enum { DEEP = 66000, ROOM = 1 << 20, MOST_COLUMNS = 1024 };

static float values[DEEP], out[MOST_COLUMNS];
static uint8_t bytes[DEEP];
static _Alignas(16) char lhs[ROOM], rhs[ROOM];
static const struct kai_rhs_pack_qs4cxs1s0_param nibbles = {1, 8};

static const float *all(float value) {
    for (size_t i = 0; i < DEEP; i++) {
        values[i] = value;
    }
    return values;
}

// One of ggml's blocks: an f16 scale of 1, and 32 weights of 1.
static const uint8_t *block_of_ones(void) {
    memset(bytes, 0x99, 18);
    memcpy(bytes, &(uint16_t){0x3c00}, 2);
    return bytes;
}

// 32 products of 127 and 1, with an upper bound of 6.
#define CLAMPED(kernel, lhs_packer, rhs_packer)                                                    \
    (kai_run_lhs_quant_pack_##lhs_packer(1, 32, 32, ROW_TILES(kernel), 0, all(127), 128, lhs),     \
     kai_run_rhs_pack_nxk_##rhs_packer(1, 1, 32, TILES(kernel), 32, block_of_ones(), NULL, rhs, 0, \
                                       &nibbles),                                                  \
     kai_run_##kernel(1, 1, 32, 32, lhs, rhs, out, 4, 4, 0, 6), out[0])
#define CLAMPED_NEON(kernel)                                                                       \
    CLAMPED(matmul_clamp_f32_##kernel, qsi8d32p_f32, qsi4c32pscalef16_qsu4c32s16s0)
#define CLAMPED_SME(kernel)                                                                        \
    CLAMPED(matmul_clamp_f32_##kernel, qsi8d32p_f32_neon, qsi4c32ps1s0scalef16_qsu4c32s16s0_neon)

// 3 times 3, likewise.
#define CLAMPED_BF16(kernel, rows)                                                                 \
    (kai_run_lhs_quant_pack_bf16p##rows##x4_f32_neon(1, 1, rows, 4, 1, 0, all(3), 4, lhs),         \
     kai_run_rhs_quant_pack_kxn_bf16p12x4biasf32_f32_neon(1, 1, 1, 12, 4, 1, 4, values, NULL,      \
                                                          NULL, rhs, 0, NULL),                     \
     kai_run_matmul_clamp_f32_##kernel(1, 1, 1, lhs, rhs, out, 4, 4, 0, 6), out[0])

static int clamp(void) {
    const char *name = "kleidiai-clamp";
    int misses = confirm(name, CLAMPED_NEON(qsi8d32p1x4_qsi4c32p4x4_1x4_neon_dotprod), 4064, 6);
    misses += confirm(name, CLAMPED_NEON(qsi8d32p4x4_qsi4c32p4x4_16x4_neon_dotprod), 4064, 6);
    misses += confirm(name, CLAMPED_NEON(qsi8d32p1x8_qsi4c32p4x8_1x4x32_neon_dotprod), 6, 6);
    misses += confirm(name, CLAMPED_BF16(bf16p1x4_bf16p12x4b_1x36_neon_dot, 1), 9, 6);
    return misses + confirm(name, CLAMPED_BF16(bf16p8x4_bf16p12x4b_8x12_neon_mmla, 8), 6, 6);
}

// k ones times weights of 1, of which the first is infinite.
static float first_is_infinite(size_t k) {
    kai_run_lhs_quant_pack_bf16p8x4_f32_neon(1, k, 8, 4, 1, 0, all(1), 4 * k, lhs);
    values[0] = INFINITY;
    kai_run_rhs_quant_pack_kxn_bf16p12x4biasf32_f32_neon(1, 1, k, 12, 4, 1, 4, values, NULL, NULL,
                                                         rhs, 0, NULL);
    kai_run_matmul_clamp_f32_bf16p8x4_bf16p12x4b_8x12_neon_mmla(1, 1, k, lhs, rhs, out, 4, 4,
                                                                -INFINITY, INFINITY);
    return out[0];
}

static int bf16_padding(void) {
    return confirm("kleidiai-bf16-padding", first_is_infinite(3), NAN, INFINITY) +
           confirm("kleidiai-bf16-padding", first_is_infinite(4), INFINITY, INFINITY);
}

static int sme_clamp(void) {
    const char *name = "kleidiai-clamp";
    const int misses =
        confirm(name, CLAMPED_SME(qsi8d32p1x4_qsi4c32p4vlx4_1x4vl_sme2_sdot), 4064, 6);
    return misses +
           confirm(name, CLAMPED_SME(qsi8d32p1vlx4_qsi4c32p4vlx4_1vlx4vl_sme2_mopa), 4064, 6);
}

// k activations of `x`, times weights that each have the nibble and the scale given.
#define CHANNEL(kernel, packer, k, x, nibble, scale)                                               \
    (kai_run_lhs_quant_pack_qai8dxp_f32(1, k, ROW_TILES(kernel), 0, all(x), 0, lhs),               \
     kai_run_rhs_pack_nxk_##packer(1, 1, k, TILES(kernel), memset(bytes, (nibble)*17, DEEP), NULL, \
                                   &(float){scale}, rhs, 0, &nibbles),                             \
     kai_run_##kernel(1, 1, k, lhs, rhs, out, 4, 4, -INFINITY, INFINITY), out[0])

static float deep_sum(size_t k) {
    return CHANNEL(matmul_clamp_f32_qai8dxp1x4_qsi4cxp4x4_1x4_neon_dotprod, qsi4cxp_qs4cxs1s0, k,
                   255, 0, 1);
}

// The kernel keeps 16 times the sum in 32 bits.
static int s32_sum(void) {
    return confirm("kleidiai-s32-sum", deep_sum(DEEP), 0x1p28 - 2040.0 * DEEP, -2040.0 * DEEP) +
           confirm("kleidiai-s32-sum", deep_sum(65536), -2040.0 * 65536, -2040.0 * 65536);
}

static float scaled(float scale) {
    return CHANNEL(matmul_clamp_f32_qai8dxp1x4_qsi4cxp4x4_1x4_neon_dotprod, qsi4cxp_qs4cxs1s0, 1,
                   255, 9, scale);
}

// To make up for that factor, the packer keeps a sixteenth of the scale.
static int tiny_scale(void) {
    return confirm("kleidiai-tiny-scale", scaled(0x1p-146F), 0, 255 * 0x1p-146) +
           confirm("kleidiai-tiny-scale", scaled(0x1p-145F), 255 * 0x1p-145, 255 * 0x1p-145);
}

static int zero_row(void) {
    const float by_mopa = CHANNEL(matmul_clamp_f32_qai8dxp1vlx8_qsi4cxp4vlx8_1vlx4vl_sme2_mopa,
                                  qsi4cxps1s0_qsu4cxs1s0_neon, 32, 0, 9, 7.526F);
    const float by_sdot = CHANNEL(matmul_clamp_f32_qai8dxp1x4_qsi4cxp4vlx4_1x4vl_sme2_sdot,
                                  qsi4cxps1s0_qsu4cxs1s0_neon, 32, 0, 9, 7.526F);
    return confirm("kleidiai-zero-row", by_mopa, 0x1p-15, 0) +
           confirm("kleidiai-zero-row", by_sdot, 0, 0);
}

// The packed form of the first element of a second row, which lies 64 elements on and is 127.
// The 32 elements between the rows are -127.
#define SECOND_ROW(packer, at)                                                                     \
    (all(127), values[32] = -127,                                                                  \
     kai_run_lhs_quant_pack_##packer(2, 32, 32, 1, 4, 2, 0, values, 256, lhs), (int8_t)lhs[at])

static int stride(void) {
    const int misses = confirm("kleidiai-stride", SECOND_ROW(qsi8d32p_f32_neon, 34), -127, 127);
    return misses + confirm("kleidiai-stride", SECOND_ROW(qsi8d32p_f32, 36), 127, 127);
}

// x times n weights of 2, plus a bias of 2.
#define ONE_TERM(kernel, packer, n, x)                                                             \
    (kai_run_rhs_pack_kxn_##packer(1, n, 1, TILES(kernel), 4 * (n), all(2), values, NULL,          \
                                   memset(rhs, 0, ROOM), 0, NULL),                                 \
     kai_run_##kernel(1, n, 1, &(float){x}, 4, rhs, out, 4 * (n), 4, -100, 100), out[0])

static float sme_term(size_t n, float x) {
    return ONE_TERM(matmul_clamp_f32_f32_f32p16vlx1b_1x16vl_sme2_mla, f32p16vlx1b_f32_f32_sme, n,
                    x);
}

static int last_tile(void) {
    const size_t lanes = kai_get_nr_matmul_clamp_f32_f32_f32p16vlx1b_1x16vl_sme2_mla() / 16;
    const char *name = "kleidiai-last-tile";
    return confirm(name, sme_term(4 * lanes, 3), 8, 8) +
           confirm(name, sme_term(4 * lanes + 1, 3), 2, 8) +
           confirm(name, sme_term(8 * lanes, 3), 2, 8) +
           confirm(name, sme_term(8 * lanes + 1, 3), 8, 8);
}

static int lost_nan(void) {
    const float by_neon = ONE_TERM(matmul_clamp_f32_f32_f32p8x1biasf32_6x8x4_neon_mla,
                                   f32p8x1biasf32_f32_f32_neon, (size_t)1, NAN);
    return confirm("kleidiai-nan", sme_term(1, NAN), -100, NAN) +
           confirm("kleidiai-nan", by_neon, NAN, NAN);
}

// Runs on packed weights that end at a guard page.
static void run_bytes(size_t n) {
    const size_t k = 4;
    const size_t size = kai_get_rhs_packed_size_rhs_pack_kxn_qsi8cxp2vlx4sb_qs8cx_f32_i32_sme(n, k);
    char *guarded = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(guarded, ROOM, PROT_READ | PROT_WRITE);
    kai_run_rhs_pack_kxn_qsi8cxp2vlx4sb_qs8cx_f32_i32_sme(
        1, n, k, TILES(matmul_clamp_qai8_qai8_qsi8cxp2vlx4sb_1x16vl_sme2_dot), n, bytes, all(0),
        values, guarded + ROOM - size, 0, &(struct kai_rhs_pack_qsi8cx_params){0, 1});
    mprotect(guarded, ROOM, PROT_READ);
    kai_run_matmul_clamp_qai8_qai8_qsi8cxp2vlx4sb_1x16vl_sme2_dot(
        1, n, k, bytes, guarded + ROOM - size, out, n, 1,
        &(struct kai_matmul_requantize32_params){-128, 127, 0});
}

static void run_three_tiles(void) {
    run_bytes(3 * kai_get_nr_matmul_clamp_qai8_qai8_qsi8cxp2vlx4sb_1x16vl_sme2_dot());
}

static int overread(void) {
    run_bytes(4 * kai_get_nr_matmul_clamp_qai8_qai8_qsi8cxp2vlx4sb_1x16vl_sme2_dot());
    return confirm_crash("kleidiai-overread", run_three_tiles, SIGSEGV);
}

// Four products of 64 and 64, which are 2^34 steps of the output.
static int8_t saturated(int32_t zero_point) {
    int8_t result = 0;
    memset(bytes, 64, DEEP);
    kai_run_rhs_pack_kxn_qsi8cxp2vlx4sb_qs8cx_f32_i32_sme(
        1, 1, 4, TILES(matmul_clamp_qai8_qai8_qsi8cxp2vlx4sb_1x16vl_sme2_dot), 1, bytes,
        &(int32_t){0}, all(0x1p20F), rhs, 0, &(struct kai_rhs_pack_qsi8cx_params){0, 1});
    kai_run_matmul_clamp_qai8_qai8_qsi8cxp2vlx4sb_1x16vl_sme2_dot(
        1, 1, 4, bytes, rhs, &result, 1, 1,
        &(struct kai_matmul_requantize32_params){-128, 127, zero_point});
    return result;
}

static int added_zero_point(void) {
    return confirm("kleidiai-zero-point", saturated(1), -128, 127) +
           confirm("kleidiai-zero-point", saturated(0), 127, 127);
}

int main(void) {
    enum { SME2_BIT = 37 };
    int misses = clamp() + s32_sum() + tiny_scale() + stride() + bf16_padding();
    if (getauxval(AT_HWCAP2) >> SME2_BIT & 1) {
        misses +=
            sme_clamp() + zero_row() + last_tile() + lost_nan() + overread() + added_zero_point();
    } else {
        puts("not run: the findings that need SME2");
    }
    return misses > 0;
}
