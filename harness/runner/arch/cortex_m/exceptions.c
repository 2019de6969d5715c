// Faults and the timer. Every fault arrives as a HardFault, which a kernel cannot mask.
#include "runner/arch.h"
#include "runner/measure.h"
#include "runner/os.h"
#include "runner/os/bare_metal/processor.h"
#include "system_control.h"

enum { SYSTICK = 15 };

// Bits of CFSR.
enum {
    IACCVIOL = 1 << 0,
    MSTKERR = 1 << 4,
    MMARVALID = 1 << 7,
    IBUSERR = 1 << 8,
    IMPRECISERR = 1 << 10,
    STKERR = 1 << 12,
    BFARVALID = 1 << 15,
    UNDEFINSTR = 1 << 16,
    INVSTATE = 1 << 17,
    NOCP = 1 << 19,
    STKOF = 1 << 20,
    UNALIGNED = 1 << 24,
    DIVBYZERO = 1 << 25,
};

// The first that applies.
static const struct {
    uint32_t bits;
    tw_trap_kind kind;
    const char *name;
} causes[] = {
    {STKOF | MSTKERR | STKERR, TW_TRAP_STACK, "a stack overflow"},
    {MMARVALID, TW_TRAP_ACCESS, "an MPU fault"},
    {BFARVALID, TW_TRAP_ACCESS, "a bus fault"},
    {IMPRECISERR, TW_TRAP_OTHER, "a bus fault"},
    {IACCVIOL | IBUSERR | INVSTATE, TW_TRAP_OTHER, "a jump to a bad address"},
    {UNDEFINSTR | NOCP, TW_TRAP_INSTRUCTION, "an undefined instruction"},
    {UNALIGNED, TW_TRAP_OTHER, "an unaligned access by an instruction that needs alignment"},
    {DIVBYZERO, TW_TRAP_OTHER, "a division by zero"},
};

static tw_trap take_fault(uintptr_t stack) {
    uint32_t status = CFSR;
    const uintptr_t address = (status & MMARVALID) != 0 ? MMFAR : BFAR;
    CFSR = status;
    status |= stack < (uintptr_t)tw_stack_start ? STKOF : 0;
    for (size_t i = 0; i < TW_COUNT(causes); i++) {
        if ((status & causes[i].bits) != 0) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            return (tw_trap){causes[i].kind, causes[i].name, .address = (const void *)address};
        }
    }
    return (tw_trap){.kind = TW_TRAP_OTHER, .name = "a breakpoint or an unexpected exception"};
}

// For vectors.S.
void *tw_handle_exception(uint32_t number, uintptr_t stack);
void *tw_handle_exception(uint32_t number, uintptr_t stack) {
    return number == SYSTICK ? tw_on_tick() : tw_on_fault(take_fault(stack));
}

void tw_set_tick_rate(uint32_t per_second) {
    enum { ON_CPU_CLOCK_WITH_INTERRUPT = 7 };
    static uint32_t rate;
    if (per_second != rate) {
        rate = per_second;
        SYST_CSR = 0;
        if (rate > 0) {
            SYST_RVR = (uintptr_t)tw_cpu_hertz / rate - 1;
            SYST_CVR = 0;
            SYST_CSR = ON_CPU_CLOCK_WITH_INTERRUPT;
        }
    }
}

// From the cycle counter, which must be read before it has gone all the way round.
double tw_clock_seconds(void) {
    enum { TRCENA = 1 << 24, CYCCNTENA = 1 };
    static uint64_t cycles;
    DEMCR |= TRCENA;
    DWT_CTRL |= CYCCNTENA;
    cycles += DWT_CYCCNT - (uint32_t)cycles;
    return (double)cycles / (double)(uintptr_t)tw_cpu_hertz;
}

// QEMU counts no cycles.
bool tw_is_emulated(void) {
    const double start = tw_clock_seconds();
    return tw_clock_seconds() == start;
}

uint32_t tw_core_identity(void) {
    return CPUID;
}
