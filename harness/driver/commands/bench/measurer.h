// Measures a runner's kernels: instructions under QEMU, time on hardware. An Arm host gives both.
#pragma once

#include "coverage/log_pipe.h"
#include "judge/checker.h"
#include "model.h"
#include "timing.h"
#include "trace.h"

typedef struct tw_measurer {
    tw_checker checker;  // picks and checks kernels, out of the trace's sight
    tw_checker native;   // a second machine, where an Arm host has QEMU too
    tw_checker *timed;   // whichever of the two is hardware, or null
    uint32_t timed_core; // as in tw_probe

    const tw_known *known; // failures to measure all the same; may be set after opening

    tw_log_pipe *log_pipe; // null if instructions cannot be counted
    tw_trace *trace;       // which the pipe feeds
    tw_session traced;
    const char *qemu_arguments[5];
    tw_text command;
} tw_measurer;

#define TW_NO_KERNEL_HERE "no kernel here is for this case"

// Strings last as long as the measurer.
typedef struct tw_measurement {
    const char *kernel; // null if none took the case
    tw_verdict verdict; // the figures are there only if it passed
    const tw_session *judged_in;
    const tw_known_entry *excuse; // why a failure counts as passed, or null

    bool counted;
    tw_counts counts;
    uint64_t cycles; // 0 if not modelled

    const char *timed_kernel; // dispatch on hardware may pick another
    tw_timing timing;
} tw_measurement;

// `kernels` is as for tw_checker_open. The measurer must not move. Close it even if this fails.
bool tw_measurer_open(tw_measurer *measurer, const tw_launch *launch, const char *kernels,
                      tw_error *error);
void tw_measurer_close(tw_measurer *measurer);

// Checks, then measures, the first kernel that takes the case. `model` may be null.
bool tw_measure(tw_measurer *measurer, const tw_case *c, const tw_model *model,
                tw_measurement *measurement, tw_error *error);
