#include "runner/trap.h"

#include "processor.h"
#include "runner/arch.h"
#include "runner/threads.h"

#include <stdio.h>
#include <stdlib.h>

enum { TICKS_PER_SECOND = 100, STARVED_FACTOR = 3 };

static void *volatile landing;
static volatile tw_trap caught;
static volatile struct {
    uint32_t limit, ticks, first_tick_time; // in hundredths of a second
} watch;
volatile uint32_t tw_tick_count;

void *tw_on_fault(tw_trap trap) {
    tw_unprotect();
    void *const place = landing;
    if (place == NULL) { // the runner's own state is damaged
        fprintf(stderr, "twincheck-runner: %s outside any kernel\n", trap.name);
        _Exit(3);
    }
    landing = NULL;
    caught = trap;
    return place;
}

void *tw_on_tick(void) {
    tw_tick_count++;
    if (landing == NULL || watch.limit == 0) {
        return NULL;
    }
    if (watch.ticks++ == 0) {
        watch.first_tick_time = tw_host_time();
    }
    // An emulator's timer also runs while its host is busy with other things.
    const bool has_hung =
        watch.ticks > watch.limit && (tw_host_time() - watch.first_tick_time >= watch.limit ||
                                      watch.ticks / STARVED_FACTOR > watch.limit);
    return has_hung ? tw_on_fault((tw_trap){.kind = TW_TRAP_HANG, .name = "a hang"}) : NULL;
}

void tw_trap_raise(tw_trap trap) {
    tw_land(tw_on_fault(trap));
}

tw_trap tw_trap_run(void (*body)(void *), void *context) {
    caught = (tw_trap){0};
    tw_call_with_landing(body, context, &landing);
    if (caught.kind != TW_TRAP_NONE) {
        tw_settle_modes();
    }
    return caught;
}

void tw_watch(double seconds) {
    const double ticks = seconds * TICKS_PER_SECOND + 1;
    watch.ticks = 0;
    watch.limit = !(seconds > 0) ? 0 : ticks < UINT32_MAX ? (uint32_t)ticks : UINT32_MAX;
    tw_set_tick_rate(seconds > 0 ? TICKS_PER_SECOND : 0);
}

bool tw_watch_ticked(void) {
    return false; // results never wait
}

tw_trap tw_run_on_threads(size_t count, tw_gate gate, void (*body)(void *context, size_t thread),
                          void *context) {
    (void)gate;
    for (size_t i = 0; i < count; i++) {
        body(context, i);
    }
    return (tw_trap){0};
}
