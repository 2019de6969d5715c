// A conversation with a runner, which is started again whenever it has had to exit.
#pragma once

#include "cases/where.h"
#include "coverage/watch.h"
#include "history.h"
#include "launch.h"
#include "process.h"
#include "protocol/hello.h"
#include "protocol/result.h"

typedef struct tw_session_kernel {
    const tw_kernel_info *info;
    const tw_op *op; // null if it is from a later release
    tw_where where;
    bool chosen;   // --kernel does not leave it out
    bool runnable; // it is chosen, its op and features are known, and the CPU has those
    // By mode: the vector lengths that it should be checked at, those of them that the session has,
    // and the one for a case that names none. See lengths.h.
    uint32_t wanted_lengths[TW_VECTOR_MODES], lengths[TW_VECTOR_MODES];
    tw_length usual_lengths[TW_VECTOR_MODES];
    // The checker counts hangs: those that count as failures, those that are excused, and those of
    // the latter that turned out to be only slow.
    size_t hangs, excused_hangs;
    int false_hangs;
} tw_session_kernel;

// The features that a kernel needs, and that this release has no name for.
uint32_t tw_unknown_features(const tw_kernel_info *info);

typedef struct tw_session {
    tw_launch launch; // without its coverage, so that a session opened like this one adds none
    tw_watch *watch;  // null without coverage
    tw_start start;
    tw_process process;
    tw_core core;                          // of that process
    uint32_t core_features;                // of the one that said hello last
    tw_process parked[TW_LENGTH_COUNT][2]; // on other cores
    uint32_t lengths[TW_VECTOR_MODES];     // that cases can have
    tw_bytes greeting;                     // the hello's records
    tw_hello hello;
    char too_large[TW_DETAIL_SIZE]; // the reason for declining a case that exceeds its memory
    tw_session_kernel *kernels;     // hello.kernel_count of them
    size_t hang_limit;              // if not 0, a kernel that hangs so often is then set aside
    bool unused;                    // no process has had a request yet
    tw_bytes requests, received;
    tw_history history; // the checker adds the cases
} tw_session;

// Close the session even if this fails. The launch's strings must outlive it.
bool tw_session_open(tw_session *session, const tw_launch *launch, tw_error *error);
void tw_session_close(tw_session *session);
// Whether a command leads to a runner with no operating system. Such a board runs one program at a
// time, so its sessions take turns, and must all be on one thread.
bool tw_is_on_a_board(const tw_session *session);
// The next exchange will get a new process.
void tw_session_reset(tw_session *session);

// The result's outputs are valid during the call.
typedef bool tw_result_handler(void *context, size_t request, const tw_result *result,
                               tw_error *error);

// Gives the handler a result for each kernel of each request, in order. A kernel's fault is a
// result. A broken runner or link is an error, and so is an interrupt.
bool tw_session_exchange(tw_session *session, const tw_request *requests, size_t count,
                         tw_result_handler *handler, void *context, tw_error *error);

// For exchange.c: starts the process if it is not running, and reads its hello.
bool tw_session_connect(tw_session *session, tw_error *error);
// In cores.c: where a kernel runs at an SVE length, and the way to the process there.
tw_core tw_core_for(const tw_session *session, const tw_session_kernel *kernel, tw_length length);
void tw_session_switch(tw_session *session, tw_core core);
bool tw_session_has_parked(const tw_session *session);
