// Makes a case smaller along one axis, keeping the values that remain.
#pragma once

#include "case.h"

typedef struct tw_cut {
    size_t input; // for an op without inputs, 0 stands for the output
    uint32_t axis;
    size_t extent;     // of the axis before the cut
    size_t begin, end; // what remains
    bool drops_axis;   // the axis has extent 1, and goes
} tw_cut;

// The case needs finishing afterwards. Cutting axis 0 of weights cuts the bias and the scales too.
void tw_case_cut(tw_case *c, const tw_cut *cut);

// Removes `count` items from a list.
void tw_remove_items(size_t *items, uint32_t *length, uint32_t first, uint32_t count);
