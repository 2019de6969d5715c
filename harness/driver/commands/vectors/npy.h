// NumPy's .npy files. Data in memory is dense, in C order and in the machine's byte order.
#pragma once

#include "base/error.h"

#include <stdio.h>
#include <twincheck/tensor.h>

// Reads versions 1 to 3, in either byte order and in C or Fortran order. The array must have the
// type and shape of `expected`; an error says what was found instead.
bool tw_npy_read(FILE *stream, const tw_tensor *expected, void *data, tw_error *error);

// Writes version 1.0, little-endian. The caller checks the stream for errors.
void tw_npy_write(FILE *stream, const tw_tensor *tensor, const void *data);
