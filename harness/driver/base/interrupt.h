// Ctrl-C and its kin set a flag, so that the driver can clean up and report before it ends.
#pragma once

#include <stdbool.h>

// Also ignores SIGPIPE and SIGXFSZ: a failed write is an error like any other.
void tw_catch_interrupts(void);
bool tw_interrupted(void);
// If a signal was caught, dies by it, as shells and make expect.
void tw_resume_interrupt(void);
