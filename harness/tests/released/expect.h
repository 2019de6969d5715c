// The programs here stand for those that users wrote against release 0.1.0. When one stops
// compiling or fails, mend the library and leave the program as it is.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define EXPECT_OK(call) EXPECT(!tw_failed(call))

static inline void expect(bool holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
        exit(EXIT_FAILURE);
    }
}
