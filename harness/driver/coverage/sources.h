// Finds the source lines of instructions, with addr2line.
#pragma once

#include "image.h"
#include "report/coverage.h"

// Adds the sources to each row, which is that of the function at the same index.
bool tw_add_sources(const tw_image *image, const tw_function *const *functions,
                    tw_function_row *const *rows, size_t count, tw_error *error);
