#pragma once

#include <stddef.h>

static inline size_t tw_smaller(size_t a, size_t b) {
    return a < b ? a : b;
}
