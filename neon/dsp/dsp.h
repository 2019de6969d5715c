#pragma once

#include <twincheck/kernel.h>

extern const tw_kernel tw_fully_connected_qs8_dsp;
