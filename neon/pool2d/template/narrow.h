// Long runs of taps whose pixels are narrower than a vector, as in global pooling over three
// channels. A vector holds several taps of each lane, and they are merged when the window ends.
#pragma once

#include "group.h"

// Lane i of the result holds lane i + `lanes` of the partial.
TW_INLINE partial shift_lanes(partial sum, size_t lanes) {
    const partial spilled[2] = {sum};
    memcpy(&sum, (const char *)spilled + lanes * (sizeof sum / LANES), sizeof sum);
    return sum;
}

// Each run is at least a vector long. Vectors are loaded while they end inside it, and the lanes
// past their last whole pixel are never merged. The taps left over are gathered.
TW_INLINE partials reduce_narrow(shape group, const uint8_t *in, tw_pool_taps along,
                                 tw_pool_taps across, const tw_pool_finish *finish) {
    const size_t together = TW_VECTOR / along.step;
    const size_t advance = together * along.step;
    const size_t size = along.count * along.step;
    const size_t vectors = (size - TW_VECTOR) / advance + 1;
    partial wide = begin(vld1q_u8(in), finish);
    for (size_t run = 0, at = advance; run < across.count; run++, at = 0) {
        const uint8_t *taps = in + run * across.step;
#pragma GCC unroll 2
        for (; at != vectors * advance; at += advance) {
            wide = absorb(wide, vld1q_u8(taps + at), finish);
        }
    }
    partials sums = {{wide}};
    for (size_t i = 1; i < together; i++) {
        sums.of[0] = merge(sums.of[0], shift_lanes(wide, i * group.lanes.count));
    }
    for (size_t run = 0; run < across.count; run++) {
        for (size_t at = vectors * advance; at < size; at += along.step) {
            sums = absorb_at(group, sums, in + run * across.step + at, finish);
        }
    }
    return sums;
}
