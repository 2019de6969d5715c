#include "table.h"

#include "bytes.h"

enum { QUARTER = TW_TABLE_SIZE / 4, UNROLL = 4 };

// TBX leaves a lane alone where its index is 64 or more, so each quarter fills in its own lanes.
// The quarters are separate arguments because gcc keeps a struct of them in memory.
TW_INLINE uint8x16_t look_up(uint8x16x4_t first, uint8x16x4_t second, uint8x16x4_t third,
                             uint8x16x4_t fourth, uint8x16_t quarter, uint8x16_t index) {
    uint8x16_t y = vqtbl4q_u8(first, index);
    index = vsubq_u8(index, quarter);
    y = vqtbx4q_u8(y, second, index);
    index = vsubq_u8(index, quarter);
    y = vqtbx4q_u8(y, third, index);
    return vqtbx4q_u8(y, fourth, vsubq_u8(index, quarter));
}

static void look_up_span(const void *state, const tw_span *span) {
    const uint8_t *entries = ((const tw_table *)state)->entries;
    const uint8x16x4_t first = vld1q_u8_x4(entries);
    const uint8x16x4_t second = vld1q_u8_x4(entries + QUARTER);
    const uint8x16x4_t third = vld1q_u8_x4(entries + 2 * QUARTER);
    const uint8x16x4_t fourth = vld1q_u8_x4(entries + 3 * QUARTER);
    uint8x16_t quarter = vdupq_n_u8(QUARTER);
    __asm__("" : "+w"(quarter)); // or gcc makes three constants of it, and runs out of registers
    const uint8_t *from = (const uint8_t *)span->inputs[0];
    uint8_t *to = (uint8_t *)span->output;
    const size_t groups = span->groups;
    for (size_t left = groups / UNROLL; left > 0; left--) {
        const uint8x16x4_t x = vld1q_u8_x4(from);
#pragma GCC unroll 4
        for (int i = 0; i < UNROLL; i++) {
            vst1q_u8(to + i * TW_GROUP, look_up(first, second, third, fourth, quarter, x.val[i]));
        }
        from += sizeof x;
        to += sizeof x;
    }
    for (size_t i = 0; i < groups % UNROLL * TW_GROUP; i += TW_GROUP) {
        vst1q_u8(to + i, look_up(first, second, third, fourth, quarter, vld1q_u8(from + i)));
    }
}

void tw_table_start(tw_table *table) {
    table->map.span = look_up_span;
    uint8x16_t bytes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < TW_TABLE_SIZE; i += sizeof bytes) {
        vst1q_u8(table->entries + i, bytes);
        bytes = vaddq_u8(bytes, vdupq_n_u8(sizeof bytes));
    }
}
