// The `subnormals` of a kernel whose f32 lanes can meet one. NEON always flushes them on ARMv7.
// Values of f16 and of quantized types are never that small.
#pragma once

#include <twincheck/contract.h>

#ifdef __aarch64__
#define TW_LANE_SUBNORMALS TW_SUBNORMALS_KEEP
#else
#define TW_LANE_SUBNORMALS TW_SUBNORMALS_FLUSH
#endif
