#include <twincheck/ops/sliding.h>

tw_status tw_slide_positions(const tw_slide *slide, tw_rounding rounding, size_t *positions) {
    if (slide->size == 0 || slide->window == 0) {
        return tw_invalid("neither a window nor an axis that it slides over can be 0");
    }
    size_t reach = 0; // from the first tap to the last
    size_t padded = 0;
    if (__builtin_add_overflow(slide->size, slide->pad_before + slide->pad_after, &padded)) {
        return tw_invalid("the padded input does not fit the address space");
    }
    if (__builtin_mul_overflow(slide->window - 1, slide->dilation, &reach) || reach >= padded) {
        return tw_invalid("the window is larger than the padded input");
    }
    const size_t room = padded - reach - 1;
    size_t steps = room / slide->stride;
    if (rounding != TW_ROUND_FLOOR && room % slide->stride != 0) {
        steps++;
    }
    if (rounding == TW_ROUND_CEIL_INSIDE &&
        (uint64_t)steps * slide->stride >= slide->size + slide->pad_before) {
        steps--;
    }
    *positions = steps + 1;
    return tw_ok();
}
