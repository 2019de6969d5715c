// Carries out a request on one kernel.
#pragma once

#include "stage.h"

// The result's outputs stay valid until the next call.
void tw_check_kernel(tw_stage *stage, const tw_kernel *kernel, const tw_request *request,
                     tw_result *result);
