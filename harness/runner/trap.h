// Catches crashes and hangs, so that each costs one case.
#pragma once

#include <stdbool.h>

typedef struct tw_trap {
    int signal; // 0 if the body returned; SIGALRM for a hang
    const void *address;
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

// Whether the watch's timer has ticked since the last call: about 20 times a second.
bool tw_watch_ticked(void);
