// A named pipe that QEMU logs into, and a thread that feeds the log to a trace as it comes.
#pragma once

#include "base/error.h"
#include "trace.h"

typedef struct tw_tap tw_tap;

// Null on failure.
tw_tap *tw_tap_open(tw_error *error);
// Close the writer first: it would wait for ever on a full pipe.
void tw_tap_close(tw_tap *tap);

const char *tw_tap_path(const tw_tap *tap);

// Reads all that has been logged so far, and lends the trace out until tw_tap_resume.
tw_trace *tw_tap_pause(tw_tap *tap);
void tw_tap_resume(tw_tap *tap);

// Whether anything has been logged.
bool tw_tap_is_fed(tw_tap *tap);
