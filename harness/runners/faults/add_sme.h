// The faults of add_sme.S, as bits of its last argument.
#pragma once

#define TW_SKIPS_ZERO 0
#define TW_KEEPS_STREAMING 1
#define TW_KEEPS_ZA 2
#define TW_LOSES_VECTORS 3
#define TW_USES_NEON 4
#define TW_COUNTS_SVE_LANES 5
#define TW_LOADS_ALL_LANES 6
#define TW_USES_SVE 7
