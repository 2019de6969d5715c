// Follows the log of one QEMU after another, and adds what they run to a coverage.
#pragma once

#include "coverage.h"

#include <sys/types.h>

typedef struct tw_watch tw_watch;

// Null on failure.
tw_watch *tw_watch_open(tw_coverage *coverage, tw_error *error);
// Stop the process first. The functions that change a watch do nothing with a null one.
void tw_watch_close(tw_watch *watch);

// What QEMU must be given; ended by a null.
const char *const *tw_watch_arguments(const tw_watch *watch);

// Call this before a process starts, and before it is asked to leave.
void tw_watch_detach(tw_watch *watch);
// Call this once it has said hello. Fails if its code cannot be traced to files.
bool tw_watch_attach(tw_watch *watch, pid_t process, tw_error *error);

// Call this on going back to a process that has said hello, or to none.
void tw_watch_follow(tw_watch *watch, pid_t process);

// Takes in all that has been logged.
void tw_watch_catch_up(tw_watch *watch);
// Likewise. What follows is due to the case with this index in its round.
void tw_watch_begin_case(tw_watch *watch, size_t index);
