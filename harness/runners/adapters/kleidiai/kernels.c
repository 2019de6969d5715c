// The runner for KleidiAI's matrix kernels.
#include "packers.h"

#include <twincheck/runner.h>

// The arguments of each signature. `s` is the shape and `c` the call.
#define LHS_AT(name, ...) (c->packed_lhs + kai_get_lhs_packed_offset_##name(c->row, __VA_ARGS__))
#define RHS_AT(name, ...) (c->packed_rhs + kai_get_rhs_packed_offset_##name(c->column, __VA_ARGS__))
#define DST_AT(name)                                                                               \
    (void *)(c->dst + kai_get_dst_offset_##name(c->row, c->column, c->dst_stride)), c->dst_stride
#define ROW_AT (c->lhs + (c->row * c->lhs_stride))
#define TO_FLOATS(name) DST_AT(name), kai_get_dst_size_##name(1, 1), c->clamp[0], c->clamp[1]
#define TO_BYTES(name) DST_AT(name), 1, c->requantize
#define TAPS(name) s->taps, s->k, LHS_AT(name, s->taps, s->k), RHS_AT(name, s->taps, s->k)

#define PACKED(name) s->k, LHS_AT(name, s->k), RHS_AT(name, s->k), TO_FLOATS(name)
#define PACKED_Q8(name) s->k, LHS_AT(name, s->k), RHS_AT(name, s->k), TO_BYTES(name)
#define RHS_BLOCKS(name) s->k, s->bl, LHS_AT(name, s->k), RHS_AT(name, s->k, s->bl), TO_FLOATS(name)
#define BOTH_BLOCKS(name)                                                                          \
    s->k, s->bl, LHS_AT(name, s->k, s->bl), RHS_AT(name, s->k, s->bl), TO_FLOATS(name)
#define UNPACKED(name) s->k, ROW_AT, c->lhs_stride, RHS_AT(name, s->k), TO_FLOATS(name)
#define UNPACKED_Q8(name) s->k, ROW_AT, RHS_AT(name, s->k), TO_BYTES(name)
#define INDIRECT(name) TAPS(name), DST_AT(name), c->clamp[0], c->clamp[1]
#define INDIRECT_Q8(name) TAPS(name), DST_AT(name), c->requantize

// The tile sizes that a kernel of each signature tells its packers.
#define GET(size, name) s->size = kai_get_##size##_##name()
#define INDIRECT_TILES(name) GET(m_step, name), GET(n_step, name)
#define UNPACKED_TILES(name) INDIRECT_TILES(name), GET(nr, name), GET(kr, name), GET(sr, name)
#define PACKED_TILES(name) UNPACKED_TILES(name), GET(mr, name)
#define INDIRECT_Q8_TILES INDIRECT_TILES
#define UNPACKED_Q8_TILES UNPACKED_TILES
#define PACKED_Q8_TILES PACKED_TILES
#define RHS_BLOCKS_TILES PACKED_TILES
#define BOTH_BLOCKS_TILES PACKED_TILES

#define ROW(signature, name, ...)                                                                  \
    static void get_tiles_##name(tw_kai_shape *s) {                                                \
        signature##_TILES(name);                                                                   \
    }                                                                                              \
    static void multiply_##name(const tw_kai_shape *s, const tw_kai_call *c) {                     \
        kai_run_##name(c->rows, c->columns, signature(name));                                      \
    }
#include "table.h"
#undef ROW

typedef struct entry {
    const char *name, *where;
    tw_kai_product product;
} entry;

#define ROW(signature, name, lhs, rhs, where)                                                      \
    {"kai_" #name, where, {lhs, rhs, get_tiles_##name, multiply_##name}},
static const entry entries[] = {
#include "table.h"
};

// A kernel's name gives its type, by the first row that matches, and what it needs, by all that do.
static const struct {
    const char *part;
    tw_type type;
} types[] = {{"_bf16p", TW_BF16}, {"clamp_f16", TW_F16}, {"clamp_qai8", TW_QS8}, {"", TW_F32}};

static const struct {
    const char *part;
    uint32_t features;
    tw_math math;
} needs[] = {
    {"clamp_f16", TW_CPU_FP16, TW_MATH_F32},
    {"_dotprod", TW_CPU_DOTPROD, TW_MATH_F32},
    {"_i8mm", TW_CPU_I8MM, TW_MATH_F32},
    {"_sme2", TW_CPU_SME | TW_CPU_SME2, TW_MATH_F32},
    {"_bf16p", TW_CPU_BF16, TW_MATH_BFDOT},
    {"f16_6x16x8_neon_mla", TW_CPU_FP16, TW_MATH_F16}, // the others sum in f32
};

enum { WHERE_SIZE = 256 };

static tw_kernel describe(const entry *row, char where[WHERE_SIZE]) {
    const tw_kai_product *product = &row->product;
    (void)snprintf(where, WHERE_SIZE, "%s %s %s", row->where,
                   product->lhs ? product->lhs->where : "", product->rhs->where);
    tw_kernel kernel = {.name = row->name, .where = where, .user = product};
    kernel.op = strstr(row->name, "imatmul") ? &tw_op_conv2d : &tw_op_fully_connected;
    if (product->rhs->where[0] != '\0') {
        kernel.op = &tw_op_block_matmul;
    }
    for (size_t i = 0; kernel.types == 0; i++) {
        kernel.types = strstr(row->name, types[i].part) ? TW_TYPE(types[i].type) : 0;
    }
    for (size_t i = 0; i < TW_COUNT(needs); i++) {
        if (strstr(row->name, needs[i].part)) {
            kernel.features |= needs[i].features;
            kernel.contract.math = needs[i].math;
        }
    }
    tw_kai_install(&kernel);
    return kernel;
}

int main(int argc, char **argv) {
    enum { COUNT = TW_COUNT(entries) };
    static char predicates[COUNT][WHERE_SIZE];
    static tw_kernel kernels[COUNT];
    static const tw_kernel *table[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        kernels[i] = describe(&entries[i], predicates[i]);
        table[i] = &kernels[i];
    }
    return tw_runner_main(argc, argv, table, COUNT);
}
