// The link between a runner and the driver. With no operating system the library's link is
// semihosting; a program that defines both functions replaces it. See docs/cortex-m.md.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <twincheck/status.h>

TW_BEGIN_C

// Waits for at least one byte and at most `most`, and returns how many; 0 if the driver is gone.
size_t tw_link_receive(uint8_t *to, size_t most);
// Sends all the bytes, unchanged.
void tw_link_send(const uint8_t *from, size_t size);

TW_END_C
