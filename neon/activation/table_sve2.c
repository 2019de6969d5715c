// The 8-bit activations, with the table looked up a vector's worth at a time: in sixteen parts at
// 128 bits, and in one at 2,048.
#include "activation.h"

#include "common/sve.h"
#include "common/table.h"

// TBX leaves a lane alone where its index is beyond the part. Indices that are before it wrap.
static void look_up_span(const void *state, const tw_span *span) {
    const uint8_t *entries = ((const tw_table *)state)->entries;
    const uint8_t *from = (const uint8_t *)span->inputs[0];
    uint8_t *to = (uint8_t *)span->output;
    const size_t count = span->groups * TW_GROUP;
    const svbool_t all = svptrue_b8();
    const svuint8_t first_part = svld1(all, entries);
    const svuint8_t part_size = svdup_u8((uint8_t)svcntb());
    for (size_t i = 0; i < count; i += 4 * svcntb()) {
#define START(n)                                                                                   \
    const svbool_t inside##n = tw_bytes_before(i, n, count);                                       \
    svuint8_t index##n = svld1_vnum(inside##n, from + i, n);                                       \
    svuint8_t y##n = svtbl(first_part, index##n);
        TW_FOUR_TIMES(START)
        for (size_t entry = svcntb(); entry < TW_TABLE_SIZE; entry += svcntb()) {
            const svuint8_t part = svld1(all, entries + entry);
#define LOOK_FURTHER(n)                                                                            \
    index##n = svsub_x(all, index##n, part_size);                                                  \
    y##n = svtbx(y##n, part, index##n);
            TW_FOUR_TIMES(LOOK_FURTHER)
        }
#define STORE(n) svst1_vnum(inside##n, to + i, n, y##n);
        TW_FOUR_TIMES(STORE)
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_status status = tw_activation_table_q8.configure(plan, state);
    ((tw_table *)state)->map.span = look_up_span;
    return status;
}

// NEON looks up 64 entries at once, and keeps the whole table in registers.
static bool yields(const tw_problem *problem) {
    return tw_vectors_are_under(512) || tw_tensor_count(&problem->inputs[0]) < 256;
}

const tw_kernel tw_activation_table_q8_sve2 = {
    .name = "activation_table_q8_sve2",
    .op = &tw_op_activation,
    .types = TW_BYTE_TYPES,
    .features = TW_CPU_SVE | TW_CPU_SVE2,
    .state_size = sizeof(tw_table),
    .configure = configure,
    .run = tw_map_run,
    .also = "fn=gelu_tanh",
    .yields = yields,
};
