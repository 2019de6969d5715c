// Carries out a request on one kernel.
#pragma once

#include "fixture.h"

// The result's outputs stay valid until the next call.
void tw_check_kernel(tw_fixture *fixture, const tw_kernel *kernel, const tw_request *request,
                     tw_result *result);
