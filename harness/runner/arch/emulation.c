// Tells an emulator from A-profile hardware by what it does. The command line cannot: a script,
// binfmt_misc or a remote login may hide one.
#include "runner/measure.h"
#include "runner/os.h"

enum { ROUNDS = 2000, TRIES = 7 };
// Cores issue a vector multiply within a few cycles; emulators work each lane out in software.
static const double slowest_multiply = 12; // in dependent integer additions

#ifdef __aarch64__
static void add_integers(void) {
    for (int i = 0; i < ROUNDS; i++) {
        __asm__ volatile(".rept 16\n add x9, x9, x10\n add x10, x10, x9\n .endr" ::: "x9", "x10");
    }
}

static void multiply_floats(void) {
    for (int i = 0; i < ROUNDS; i++) {
        __asm__ volatile("fmov v0.4s, #1.5\n .rept 8\n"
                         "fmul v1.4s, v0.4s, v0.4s\n fmul v2.4s, v0.4s, v0.4s\n"
                         "fmul v3.4s, v0.4s, v0.4s\n fmul v4.4s, v0.4s, v0.4s\n .endr" ::
                             : "v0", "v1", "v2", "v3", "v4");
    }
}
#else
// The loop is in the assembly, since a compiler would take it to be short enough for a near branch.
#define REPEAT(code, ...)                                                                          \
    __asm__ volatile("mov r1, %0\n vmov.f32 s0, #1.5\n 1: .rept 32\n" code "\n .endr\n"            \
                     "subs r1, #1\n bne 1b" ::"i"(ROUNDS)                                          \
                     : "r1", "d0", "cc", __VA_ARGS__)

static void add_integers(void) {
    REPEAT("add r2, r2, r3\n add r3, r3, r2", "r2", "r3");
}

// Scalars, since NEON is optional.
static void multiply_floats(void) {
    REPEAT("vmul.f32 s2, s0, s0\n vmul.f32 s4, s0, s0", "d1", "d2");
}
#endif

// The best of several tries, which other processes cannot spoil.
static double shortest_time(void (*work)(void)) {
    double shortest = 0;
    for (int i = 0; i < TRIES; i++) {
        const double start = tw_clock_seconds();
        work();
        const double taken = tw_clock_seconds() - start;
        shortest = i == 0 || taken < shortest ? taken : shortest;
    }
    return shortest;
}

bool tw_is_emulated(void) {
    return tw_has_emulated_system_calls() ||
           shortest_time(multiply_floats) > slowest_multiply * shortest_time(add_integers);
}
