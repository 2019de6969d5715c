// Poisons the processor's state before a call, and inspects it afterwards.
#include "runner/arch.h"
#include "runner/os.h"
#include "runner/os/bare_metal/processor.h"
#include "system_control.h"

#include <stdio.h>

// In checked_call.S.
uint32_t tw_call_with_canaries(const tw_plan *plan, const tw_buffers *buffers,
                               const tw_window *window, tw_run_function *run, uint32_t poison);
extern const uint32_t *tw_call_stack;

static const char *const register_names[] = {
    "r4",  "r5",  "r6",  "r7",  "r8",  "r9", "r10",   "r11",           "d8",      "d9",     "d10",
    "d11", "d12", "d13", "d14", "d15", "sp", "FPSCR", "FPSCR.LTPSIZE", "PRIMASK", "BASEPRI"};
enum { OTHER_FPSCR = 1 << 17, OTHER_LTPSIZE = 1 << 18, PRIMASK = 1 << 19, BASEPRI = 1 << 20 };

// Bits of FPSCR that a function must leave as they were: AHP, DN, FZ, RMode and FZ16; and the
// element size of a tail-predicated loop, which stays in force if the loop is left by a branch.
enum { MODES = 0x07c80000, LTPSIZE = 0x00070000 };

// The most that an exception puts on the stack.
enum { EXCEPTION_FRAME = 108 };

static uint32_t usual_fpscr;
static size_t stack_used;

static uint32_t read_fpscr(void) {
    uint32_t value = 0;
#if TW_HAS_FP_REGISTERS
    __asm__ volatile("vmrs %0, fpscr" : "=r"(value) : : "memory");
#endif
    return value;
}

static void write_fpscr(uint32_t value) {
    (void)value;
#if TW_HAS_FP_REGISTERS
    __asm__ volatile("vmsr fpscr, %0" : : "r"(value) : "memory");
#endif
}

// The vector table has had the handlers since the reset.
void tw_traps_install(void) {
    usual_fpscr = read_fpscr();
    tw_settle_modes();
}

uint32_t tw_settle_modes(void) {
    const uint32_t changes = read_fpscr() ^ usual_fpscr;
    write_fpscr(usual_fpscr);
    uint32_t primask = 0;
    uint32_t basepri = 0;
    __asm__ volatile("mrs %0, primask\n mrs %1, basepri\n cpsie i\n msr basepri, %2"
                     : "=&r"(primask), "=&r"(basepri)
                     : "r"(0));
    return ((changes & MODES) != 0 ? OTHER_FPSCR : 0) |
           ((changes & LTPSIZE) != 0 ? OTHER_LTPSIZE : 0) | (primask != 0 ? PRIMASK : 0) |
           (basepri != 0 ? BASEPRI : 0);
}

uint32_t tw_checked_call(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window,
                         tw_run_function *run, uint64_t poison) {
    const uint32_t ticks = tw_tick_count;
    uint32_t damage = tw_call_with_canaries(plan, buffers, window, run, (uint32_t)poison);
    damage |= tw_settle_modes();
    const uint32_t *deepest = (const void *)tw_stack_start;
    while (deepest < tw_call_stack && *deepest == (uint32_t)poison) {
        deepest++;
    }
    // What a tick may have added is not the kernel's.
    const size_t used = (uintptr_t)tw_call_stack - (uintptr_t)deepest;
    const size_t doubtful = tw_tick_count != ticks ? EXCEPTION_FRAME : 0;
    stack_used = used > doubtful ? used - doubtful : 0;
    return damage;
}

size_t tw_stack_used(void) {
    return stack_used;
}

void tw_describe_damage(uint32_t damage, char *text, size_t size) {
    size_t length = (size_t)snprintf(text, size, "did not restore");
    for (size_t bit = 0; bit < TW_COUNT(register_names) && length < size; bit++) {
        if ((damage >> bit & 1) != 0) {
            length += (size_t)snprintf(text + length, size - length, " %s", register_names[bit]);
        }
    }
}
