// A child process on a pair of pipes.
#pragma once

#include "base/error.h"
#include "protocol/wire.h"

#include <sys/types.h>

// All zeros is a process that is not running.
typedef struct tw_process {
    pid_t id;
    int input, output;         // our ends
    bool ignores_end_of_input; // or may, so it gets less time to leave
} tw_process;

// It gets a process group of its own, so that Ctrl-C reaches the driver alone and stopping it
// stops its children too.
bool tw_process_start(tw_process *process, char *const arguments[], tw_error *error);

// Closes its input, gives it a moment to leave if `gently`, then kills its group. Returns the
// wait status.
int tw_process_stop(tw_process *process, bool gently);

typedef enum tw_traffic { TW_RECEIVED, TW_CLOSED, TW_SILENT, TW_INTERRUPTED } tw_traffic;

// Sends from the front of `to_send` until something arrives. It never blocks on one pipe while
// the other is full.
tw_traffic tw_process_pump(tw_process *process, tw_span *to_send, tw_bytes *received,
                           double patience);

// The CPU time that it has used so far, without its children's; 0 if that is not known.
double tw_process_cpu_seconds(const tw_process *process);

// Such as "exited with status 1".
void tw_describe_end(int status, char *text, size_t size);
