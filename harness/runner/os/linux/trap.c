#include "runner/trap.h"

#include "runner/arch.h"
#include "runner/threads.h"

#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

enum { SLOW_TICKS = 20, FAST_TICKS = 200, BLOCKED_FACTOR = 4, SIGNAL_STACK_SIZE = 1 << 17 };

// A blocked kernel uses less CPU time than this between ticks. One that only waits for a crowded
// core gets a whole time slice with each tick that reaches it.
#define IDLE_TICK_SECONDS 1e-3

static _Thread_local sigjmp_buf *volatile landing;
static _Thread_local volatile tw_trap caught;
static _Thread_local volatile int caught_signal;

// One timer ticks all the time, since arming one for each case would cost system calls.
static volatile struct {
    double limit;
    long ticks, idle_ticks, ticks_per_second;
    double first_tick_cpu, last_tick_cpu;
    bool ticked;
} watch;

static tw_trap_kind kind_of(int number, int code) {
    switch (number) {
    case SIGSEGV:
        return TW_TRAP_ACCESS;
    case SIGBUS:
        return code == BUS_ADRALN ? TW_TRAP_MISALIGNED : TW_TRAP_ACCESS;
    case SIGILL:
        return TW_TRAP_INSTRUCTION;
    case SIGALRM:
        return TW_TRAP_HANG;
    default:
        return TW_TRAP_OTHER;
    }
}

static void on_fault(int number, siginfo_t *info, void *context) {
    tw_mend_signal_context(context);
    if (number == SIGSEGV && info->si_code > 0 && tw_wait_at_gate(info->si_addr)) {
        return;
    }
    if (landing == NULL) { // the runner's own state is damaged
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    caught_signal = number;
    caught.kind = kind_of(number, info->si_code);
    caught.address = info->si_addr;
    caught.in_streaming_mode = tw_recover_from_signal(context);
    siglongjmp(*landing, 1);
}

static void on_tick(int number, siginfo_t *info, void *context) {
    tw_mend_signal_context(context);
    watch.ticked = true;
    if (landing == NULL || watch.limit == 0) {
        return;
    }
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    const double cpu = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    if (watch.ticks++ == 0) {
        watch.first_tick_cpu = cpu;
    } else if (cpu - watch.last_tick_cpu < IDLE_TICK_SECONDS) {
        watch.idle_ticks++;
    }
    watch.last_tick_cpu = cpu;
    // Ticks, not the clock: time spent suspended must not count.
    const double waited = (double)watch.idle_ticks / (double)watch.ticks_per_second;
    if (cpu - watch.first_tick_cpu > watch.limit || waited > BLOCKED_FACTOR * watch.limit) {
        on_fault(number, info, context);
    }
}

static void use_signal_stack(void) {
    static _Thread_local stack_t stack;
    stack = (stack_t){.ss_sp = malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    sigaltstack(&stack, NULL);
}

void tw_traps_install(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    use_signal_stack();
    // SA_NODEFER lets the handler leave by a jump that does not restore the signal mask.
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sigaction(faults[i], &action, NULL);
    }
    action.sa_sigaction = on_tick;
    sigaction(SIGALRM, &action, NULL);
}

void tw_traps_join_thread(void) {
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    use_signal_stack();
}

tw_trap tw_trap_run(void (*body)(void *), void *context) {
    sigjmp_buf here;
    caught_signal = 0;
    if (sigsetjmp(here, 0) == 0) {
        landing = &here;
        body(context);
    }
    landing = NULL;
    if (caught_signal == 0) {
        return (tw_trap){0};
    }
    fesetenv(FE_DFL_ENV); // the jump does not restore FPCR
    return (tw_trap){caught.kind, strsignal(caught_signal), caught.address,
                     caught.in_streaming_mode};
}

void tw_watch(double seconds) {
    // Once fast, it stays so: short limits come between usual ones.
    const bool is_fast = seconds < 2.0 / SLOW_TICKS || watch.ticks_per_second == FAST_TICKS;
    const long rate = !(seconds > 0) ? 0 : is_fast ? FAST_TICKS : SLOW_TICKS;
    if (rate != watch.ticks_per_second) {
        const struct timeval tick = {.tv_usec = rate > 0 ? 1000000 / rate : 0};
        watch.ticks_per_second = rate;
        setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
    }
    watch.ticks = 0;
    watch.idle_ticks = 0;
    watch.limit = seconds;
}

bool tw_watch_ticked(void) {
    const bool ticked = watch.ticked;
    watch.ticked = false;
    return ticked;
}
