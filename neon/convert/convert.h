#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_convert_table_q8;
extern const tw_kernel tw_convert_lanes;
