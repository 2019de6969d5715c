#include "runner/os.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

const tw_system tw_this_system = {
    .has_threads = true, .has_row_guards = true, .batch_size = 1 << 18};

size_t tw_stack_used(void) {
    return 0;
}

// A tensor's arena is mapped twice, at up to four times its size, in 3 GiB of addresses.
size_t tw_memory_for_tensors(void) {
    return sizeof(void *) < sizeof(uint64_t) ? 24 << 20 : 0;
}

double tw_clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool tw_can_identify_core(void) {
#ifdef HWCAP_CPUID
    return (getauxval(AT_HWCAP) & HWCAP_CPUID) != 0;
#else
    return false;
#endif
}

// Linux has this call, and QEMU's user mode does not.
bool tw_has_emulated_system_calls(void) {
    void *head = NULL;
    size_t length = 0;
    return syscall(SYS_get_robust_list, 0, &head, &length) != 0 && errno == ENOSYS;
}

size_t tw_ask_for_vector_bytes(tw_vector_mode mode, size_t bytes) {
    enum { SET_SVE_LENGTH = 50, SET_SME_LENGTH = 63, LENGTH_MASK = 0xffff };
    const int got = prctl(mode == TW_SVE ? SET_SVE_LENGTH : SET_SME_LENGTH, bytes, 0UL, 0UL, 0UL);
    return got > 0 ? (size_t)got & LENGTH_MASK : 0;
}
