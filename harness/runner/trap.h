// Catches crashes and hangs, so that each costs one case.
#pragma once

#include <stdbool.h>

typedef enum tw_trap_kind {
    TW_TRAP_NONE, // the body returned
    TW_TRAP_ACCESS,
    TW_TRAP_MISALIGNED, // an access by an instruction that needs more alignment
    TW_TRAP_INSTRUCTION,
    TW_TRAP_HANG,
    TW_TRAP_STACK, // it overflowed, and was stopped before it did damage
    TW_TRAP_OTHER,
    TW_TRAP_NO_ROOM, // no fault of the kernel's: the name says what ran out
} tw_trap_kind;

typedef struct tw_trap {
    tw_trap_kind kind;
    const char *name; // what the system calls it
    const void *address;
    bool in_streaming_mode;
} tw_trap;

// Installs the handlers and forbids core files.
void tw_traps_install(void);
// Gives the calling thread a stack to handle signals on. It leaves hangs to the main thread.
void tw_traps_join_thread(void);

// Runs body(context), on any thread, up to its end or its first fault.
tw_trap tw_trap_run(void (*body)(void *), void *context);

// From now on the main thread's body is a hang after so many CPU seconds, or after being blocked
// for several times as long. 0 stops the watch, and the timer's signals with it.
void tw_watch(double seconds);

// Whether the watch's timer has ticked since the last call: at least 20 times a second.
bool tw_watch_ticked(void);
