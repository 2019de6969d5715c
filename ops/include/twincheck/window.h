// A box of output elements: the share of an op that one run call computes.
#pragma once

#include <twincheck/tensor.h>

TW_BEGIN_C

typedef struct tw_window {
    uint32_t rank;
    size_t begin[TW_MAX_RANK];
    size_t end[TW_MAX_RANK]; // exclusive
} tw_window;

tw_window tw_whole_window(const tw_tensor *tensor);
bool tw_window_is_empty(const tw_window *window);
bool tw_window_contains(const tw_window *outer, const tw_window *inner);

// Part `index` of `count` nearly equal parts along `axis`, for spreading an op over threads.
tw_window tw_window_part(const tw_window *window, uint32_t axis, size_t index, size_t count);

TW_END_C
