// Widens staged elements to a working format.
#include "method.h"
#include "stage.h"

#include "common/lanes.h"

TW_INLINE void floats_to_f32(tw_type type, char *to, const char *from, size_t count) {
    const int16x8_t unused = vdupq_n_s16(0);
    float *out = (float *)to;
    for (const char *end = from + 2 * count; from < end; from += TW_STAGE_BYTES, out += 16) {
        const uint8x16_t low = vld1q_u8((const uint8_t *)from);
        const uint8x16_t high = vld1q_u8((const uint8_t *)from + 16);
        tw_store8(TW_F32, out, tw_unpack8(type, low, unused), unused);
        tw_store8(TW_F32, out + 8, tw_unpack8(type, high, unused), unused);
    }
}

static void f16_to_f32(char *to, const char *from, size_t count, int32_t zero_point) {
    (void)zero_point;
    floats_to_f32(TW_F16, to, from, count);
}

static void bf16_to_f32(char *to, const char *from, size_t count, int32_t zero_point) {
    (void)zero_point;
    floats_to_f32(TW_BF16, to, from, count);
}

TW_INLINE void store_steps(tw_type type, int16_t *to, uint8x16_t x, uint8x16_t zero) {
    if (type == TW_QU8) {
        vst1q_s16(to, vreinterpretq_s16_u16(vsubl_u8(vget_low_u8(x), vget_low_u8(zero))));
        vst1q_s16(to + 8, vreinterpretq_s16_u16(vsubl_high_u8(x, zero)));
    } else {
        const int8x16_t value = vreinterpretq_s8_u8(x);
        vst1q_s16(to, vsubl_s8(vget_low_s8(value), vget_low_s8(vreinterpretq_s8_u8(zero))));
        vst1q_s16(to + 8, vsubl_high_s8(value, vreinterpretq_s8_u8(zero)));
    }
}

TW_INLINE void bytes_to_s16(tw_type type, char *to, const char *from, size_t count,
                            int32_t zero_point) {
    const uint8x16_t zero = vdupq_n_u8((uint8_t)zero_point);
    int16_t *out = (int16_t *)to;
    for (const char *end = from + count; from < end; from += TW_STAGE_BYTES, out += 32) {
        const uint8x16_t low = vld1q_u8((const uint8_t *)from);
        const uint8x16_t high = vld1q_u8((const uint8_t *)from + 16);
        store_steps(type, out, low, zero);
        store_steps(type, out + 16, high, zero);
    }
}

static void qu8_to_s16(char *to, const char *from, size_t count, int32_t zero_point) {
    bytes_to_s16(TW_QU8, to, from, count, zero_point);
}

static void qs8_to_s16(char *to, const char *from, size_t count, int32_t zero_point) {
    bytes_to_s16(TW_QS8, to, from, count, zero_point);
}

// Takes 128 off each element.
static void qu8_to_s8(char *to, const char *from, size_t count, int32_t zero_point) {
    (void)zero_point;
    const uint8x16_t sign = vdupq_n_u8(0x80);
    for (const char *end = from + count; from < end; from += TW_STAGE_BYTES, to += TW_STAGE_BYTES) {
        const uint8x16_t low = vld1q_u8((const uint8_t *)from);
        const uint8x16_t high = vld1q_u8((const uint8_t *)from + 16);
        vst1q_u8((uint8_t *)to, veorq_u8(low, sign));
        vst1q_u8((uint8_t *)to + 16, veorq_u8(high, sign));
    }
}

// Gives each lane of a panel-wide image its own pixel's byte and those of the next three pixels.
// The last pixels take theirs from the scratch that follows, and those meet weights of 0.
TW_INLINE void bytes_to_runs(tw_type type, char *to, const char *from, size_t count) {
#pragma GCC unroll 4
    for (size_t left = (count + TW_PANEL - 1) / TW_PANEL; left > 0; left--) {
        uint8x16x4_t pixels = vld1q_u8_x4((const uint8_t *)from);
        from += TW_PANEL;
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            pixels.val[i] = veorq_u8(pixels.val[i], vdupq_n_u8(type == TW_QU8 ? 0x80 : 0));
        }
        vst4q_u8((uint8_t *)to, pixels);
        TW_STEP(to, TW_QUAD);
    }
}

static void qu8_to_runs(char *to, const char *from, size_t count, int32_t zero_point) {
    (void)zero_point;
    bytes_to_runs(TW_QU8, to, from, count);
}

static void qs8_to_runs(char *to, const char *from, size_t count, int32_t zero_point) {
    (void)zero_point;
    bytes_to_runs(TW_QS8, to, from, count);
}

tw_widen *tw_choose_widen(tw_type type, size_t staged_size) {
    static tw_widen *const by_size[TW_TYPE_COUNT][5] = {
        [TW_F16] = {[4] = f16_to_f32},
        [TW_BF16] = {[4] = bf16_to_f32},
        [TW_QU8] = {[1] = qu8_to_s8, [2] = qu8_to_s16, [4] = qu8_to_runs},
        [TW_QS8] = {[2] = qs8_to_s16, [4] = qs8_to_runs},
    };
    return by_size[type][staged_size];
}
