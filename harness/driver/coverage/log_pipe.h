// A named pipe that QEMU logs into, and a thread that hands its lines on as they come.
#pragma once

#include "base/error.h"

typedef struct tw_log_pipe tw_log_pipe;

// The line comes without its ending.
typedef void tw_log_handler(void *context, const char *line);

// Null on failure.
tw_log_pipe *tw_log_pipe_open(tw_log_handler *handler, void *context, tw_error *error);
// Close the writer first: it would wait for ever on a full pipe.
void tw_log_pipe_close(tw_log_pipe *log_pipe);

const char *tw_log_pipe_path(const tw_log_pipe *log_pipe);

// Reads all that has been logged so far, and holds the handler back until tw_log_pipe_resume.
void tw_log_pipe_pause(tw_log_pipe *log_pipe);
void tw_log_pipe_resume(tw_log_pipe *log_pipe);

// Whether anything has been logged.
bool tw_log_pipe_is_fed(tw_log_pipe *log_pipe);
