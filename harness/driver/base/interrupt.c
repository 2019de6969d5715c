#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <time.h>

static atomic_int caught;

static atomic_llong caught_at;

// A module's reference may run for hours without looking, so asking again ends the program at once.
// Tools such as `timeout` send two signals together, which count as one.
static void on_signal(int number) {
    enum { SECONDS_APART = 2 };
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long first = 0;
    if (!atomic_compare_exchange_strong(&caught_at, &first, now.tv_sec + 1) &&
        now.tv_sec + 1 - first >= SECONDS_APART) {
        signal(number, SIG_DFL);
        raise(number);
    }
    caught = number;
}

void tw_catch_interrupts(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    // No SA_RESTART: a blocked read must return.
    const struct sigaction action = {.sa_handler = on_signal};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN) { // respect nohup
            sigaction(signals[i], &action, NULL);
        }
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool tw_interrupted(void) {
    return caught != 0;
}

void tw_resume_interrupt(void) {
    if (caught != 0) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
