// The list of variants for Cortex-M, fastest first within each op.
#include <twincheck/neon.h>

#include "dsp/dsp.h"
#include "helium/helium.h"

const tw_kernel *const tw_neon_kernels[] = {
#ifdef TW_HAS_HELIUM
    &tw_pool2d_max_qs8_helium,       &tw_pool2d_avg_qs8_helium,
    &tw_activation_table_q8_helium,  &tw_add_qs8_helium,
    &tw_conv2d_depthwise_qs8_helium, &tw_conv2d_general_qs8_helium,
    &tw_fully_connected_qs8_helium,
#endif
    &tw_fully_connected_qs8_dsp,
};

const size_t tw_neon_kernel_count = TW_COUNT(tw_neon_kernels);
