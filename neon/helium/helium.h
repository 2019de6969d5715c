#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_pool2d_max_qs8_helium;
extern const tw_kernel tw_pool2d_avg_qs8_helium;
extern const tw_kernel tw_activation_table_q8_helium;
extern const tw_kernel tw_add_qs8_helium;
extern const tw_kernel tw_fully_connected_qs8_helium;
extern const tw_kernel tw_conv2d_depthwise_qs8_helium;
extern const tw_kernel tw_conv2d_general_qs8_helium;

// What their entries have in common. They requantize in float lanes.
#define TW_HELIUM .features = TW_CPU_MVE | TW_CPU_MVE_FLOAT, .contract = {.ties = TW_TIES_EVEN}
