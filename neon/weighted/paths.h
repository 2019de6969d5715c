// The three ways through a layer: each has a configure and a run.
#pragma once

#include "layer.h"

// Pointwise and general convolutions, and fully_connected, are matrix products.
tw_status tw_matrix_configure(tw_plan *plan, tw_layer *layer, const tw_method *method);
// Takes fully_connected, and 1x1 windows without padding or stride: each pixel is a row of the
// matrix.
void tw_pointwise_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);
// Takes any convolution: the patch under each window is gathered into a row of the matrix.
void tw_patches_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

// Whether a conv2d has one input channel in each group, and a geometry that the path takes.
bool tw_depthwise_takes(const tw_problem *problem);
// Whether such a problem is for the 3x3 filters.
bool tw_depthwise_is_3x3(const tw_problem *problem);
tw_status tw_depthwise_configure(tw_plan *plan, tw_layer *layer, const tw_method *method);
void tw_depthwise_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);
