// The link over the standard streams of an emulator or a debugger. If a program has a link of its
// own, nothing refers to this file, and the linker leaves all of it out.
#include "runner/os/bare_metal/processor.h"

#include <twincheck/link.h>

enum {
    SYS_OPEN = 0x01,
    SYS_WRITE = 0x05,
    SYS_READ = 0x06,
    SYS_CLOCK = 0x10,
    SYS_EXIT_EXTENDED = 0x20
};
enum { APPLICATION_EXIT = 0x20026 };

typedef enum stream { INPUT, OUTPUT, ERRORS, STREAM_COUNT } stream;

static uintptr_t call_host(uintptr_t operation, uintptr_t a, uintptr_t b, uintptr_t c) {
    const uintptr_t arguments[] = {a, b, c};
    register uintptr_t r0 __asm__("r0") = operation;
    register const uintptr_t *r1 __asm__("r1") = operation != SYS_CLOCK ? arguments : NULL;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

// Returns how many bytes it moved.
static size_t transfer(stream which, const void *bytes, size_t size) {
    static uintptr_t handles[STREAM_COUNT];
    if (handles[which] == 0) { // the mode picks the stream: "r", "w" or "a"
        handles[which] = call_host(SYS_OPEN, (uintptr_t) ":tt", 4 * (uintptr_t)which, 3);
    }
    const size_t left =
        call_host(which == INPUT ? SYS_READ : SYS_WRITE, handles[which], (uintptr_t)bytes, size);
    return left < size ? size - left : 0;
}

size_t tw_link_receive(uint8_t *to, size_t most) {
    return transfer(INPUT, to, most);
}

void tw_link_send(const uint8_t *from, size_t size) {
    for (size_t sent = 0; sent < size;) {
        const size_t count = transfer(OUTPUT, from + sent, size - sent);
        if (count == 0) {
            tw_host_exit(2);
        }
        sent += count;
    }
}

void tw_host_print(const void *text, size_t size) {
    transfer(ERRORS, text, size);
}

uint32_t tw_host_time(void) {
    return call_host(SYS_CLOCK, 0, 0, 0);
}

void tw_host_exit(int status) {
    for (;;) {
        call_host(SYS_EXIT_EXTENDED, APPLICATION_EXIT, (uintptr_t)status, 0);
    }
}
