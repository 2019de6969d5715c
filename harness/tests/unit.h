// The driver's unit tests: a group for each file.
#pragma once

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include "cases/line.h"

int tw_test_lines(void);
int tw_test_where(void);
int tw_test_judge(void);
int tw_test_generated(void);
int tw_test_layers(void);

static inline tw_case tw_test_case(const char *line) {
    tw_case c;
    tw_error error;
    if (!tw_parse_case(line, &c, &error)) {
        fail_msg("%s: %s", line, error.message);
    }
    return c;
}
