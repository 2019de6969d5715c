// Moves qs8 elements that lie any `step` apart into and out of Helium's lanes. A predicate keeps
// each access to the elements that exist, so no loop needs a tail.
#pragma once

#include "common/quantize.h"
#include "common/specialize.h"

#include <arm_mve.h>

enum { TW_WORDS = 4 }; // 32-bit lanes in a vector

TW_INLINE uint32x4_t tw_offsets(size_t step) {
    return vmulq_n_u32(vidupq_n_u32(0, 1), step);
}

// Lanes that are not active read as 0.
TW_INLINE int32x4_t tw_load_words(const int8_t *from, size_t step, mve_pred16_t active) {
    return step == 1 ? vldrbq_z_s32(from, active)
                     : vldrbq_gather_offset_z_s32(from, tw_offsets(step), active);
}

TW_INLINE void tw_store_words(int8_t *to, size_t step, int32x4_t x, mve_pred16_t active) {
    if (step == 1) {
        vstrbq_p_s32(to, x, active);
    } else {
        vstrbq_scatter_offset_p_s32(to, tw_offsets(step), x, active);
    }
}

// A gather of 16 lanes reaches only 256 bytes, so elements with gaps go four at a time.
void tw_copy_strided(int8_t *to, size_t to_step, const int8_t *from, size_t from_step,
                     size_t count);

// The first 16 of `count` elements, or as many as there are.
TW_INLINE int8x16_t tw_load_bytes(const int8_t *from, size_t step, size_t count) {
    int8_t dense[TW_VECTOR];
    if (step != 1) {
        tw_copy_strided(dense, 1, from, step, tw_smaller(count, TW_VECTOR));
    }
    return vldrbq_z_s8(step != 1 ? dense : from, vctp8q(count));
}

TW_INLINE void tw_store_bytes(int8_t *to, size_t step, int8x16_t x, size_t count) {
    int8_t dense[TW_VECTOR];
    vstrbq_p_s8(step != 1 ? dense : to, x, vctp8q(count));
    if (step != 1) {
        tw_copy_strided(to, step, dense, 1, tw_smaller(count, TW_VECTOR));
    }
}

// Entry `i` of the table is for the byte with the bits of `i`.
TW_INLINE int8x16_t tw_look_up(const int8_t table[UINT8_MAX + 1], int8x16_t x) {
    return vldrbq_gather_offset_s8(table, vreinterpretq_u8_s8(x));
}

// From the output's steps to stored values. VCVTN saturates, and takes ties to even.
TW_INLINE int32x4_t tw_encode_words(float32x4_t steps, const tw_step_range *range) {
    const int32x4_t raised = vmaxq_s32(vcvtnq_s32_f32(steps), vdupq_n_s32(range->lowest));
    return vaddq_n_s32(vminq_s32(raised, vdupq_n_s32(range->highest)), range->zero_point);
}
