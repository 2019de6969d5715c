#include <twincheck/window.h>

tw_window tw_whole_window(const tw_tensor *tensor) {
    tw_window window = {.rank = tensor->rank};
#pragma GCC unroll 6
    for (uint32_t axis = 0; axis < TW_MAX_RANK; axis++) {
        window.end[axis] = tensor->shape[axis] * (axis < tensor->rank);
    }
    return window;
}

bool tw_window_is_empty(const tw_window *window) {
    for (uint32_t axis = 0; axis < window->rank; axis++) {
        if (window->begin[axis] >= window->end[axis]) {
            return true;
        }
    }
    return false;
}

bool tw_window_contains(const tw_window *outer, const tw_window *inner) {
    bool inside = outer->rank == inner->rank;
    for (uint32_t axis = 0; inside && axis < outer->rank; axis++) {
        inside = outer->begin[axis] <= inner->begin[axis] &&
                 inner->begin[axis] <= inner->end[axis] && inner->end[axis] <= outer->end[axis];
    }
    return inside;
}

tw_window tw_window_part(const tw_window *window, uint32_t axis, size_t index, size_t count) {
    const size_t extent = window->end[axis] - window->begin[axis];
    const size_t longer = extent % count; // so many parts get one more
    tw_window part = *window;
    part.begin[axis] += index * (extent / count) + (index < longer ? index : longer);
    part.end[axis] = part.begin[axis] + extent / count + (index < longer);
    return part;
}
