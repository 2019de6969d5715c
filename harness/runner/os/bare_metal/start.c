// Starts a C program, and gives newlib what it asks of a system: enough for malloc, printf, assert
// and exit in a kernel. A board's own versions of those calls replace these.
#include "processor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define WEAK __attribute__((weak))

// From twincheck.ld.
extern uint8_t tw_data_start[], tw_data_end[], tw_data_in_flash[], tw_bss_start[], tw_bss_end[];
extern void (*const tw_constructors_start[])(void), (*const tw_constructors_end[])(void);

int main(int argc, char **argv);

void tw_start(void) {
    static char name[] = "runner";
    memcpy(tw_data_start, tw_data_in_flash, (uintptr_t)tw_data_end - (uintptr_t)tw_data_start);
    memset(tw_bss_start, 0, (uintptr_t)tw_bss_end - (uintptr_t)tw_bss_start);
    for (void (*const *each)(void) = tw_constructors_start; each < tw_constructors_end; each++) {
        (*each)();
    }
    exit(main(1, (char *[]){name, NULL}));
}

WEAK void tw_host_exit(int status) {
    (void)status;
    for (;;) {
    }
}

WEAK void tw_host_print(const void *text, size_t size) {
    (void)text, (void)size;
}

WEAK uint32_t tw_host_time(void) {
    return tw_tick_count;
}

// The names are newlib's, and it declares them only for itself.
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

WEAK void *_sbrk(ptrdiff_t more) {
    static uint8_t *end = tw_heap_start;
    if (more > tw_heap_end - end) {
        errno = ENOMEM;
        return (void *)-1; // NOLINT(performance-no-int-to-ptr)
    }
    end += more;
    return end - more;
}

WEAK int _write(int file, const void *text, size_t size) {
    (void)file;
    tw_host_print(text, size);
    return (int)size;
}

static int fail(void) {
    errno = ENOSYS;
    return -1;
}

#define ABSENT __attribute__((weak, alias("fail")))
ABSENT int _close(void), _fstat(void), _getpid(void), _isatty(void), _lseek(void), _read(void);

WEAK int _kill(int process, int signal) {
    (void)process, (void)signal;
    tw_trap_raise((tw_trap){.kind = TW_TRAP_OTHER, .name = "a call of abort"});
}

WEAK void _exit(int status) {
    tw_host_exit(status);
}

WEAK void _fini(void) {
}
