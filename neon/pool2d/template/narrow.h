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
    const shape whole = {.vectors = 1};
    partials sums = begin_at(whole, in, finish);
    for (size_t run = 0, seen = 1; run < across.count; run++, seen = 0) {
        absorb_run(whole, &sums, in + run * across.step + seen * advance, vectors - seen, advance,
                   finish);
    }
    const partial wide = sums.of[0];
    for (size_t i = 1; i < together; i++) {
        sums.of[0] = merge(sums.of[0], shift_lanes(wide, i * group.lanes.count));
    }
    for (size_t run = 0; run < across.count; run++) {
        absorb_run(group, &sums, in + run * across.step + vectors * advance,
                   along.count - vectors * together, along.step, finish);
    }
    return sums;
}
