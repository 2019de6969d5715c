// The patterns in which an element's value depends on its place: `rising` and `masked`.
#pragma once

#include "protocol/random.h"

#include <twincheck/tensor.h>

// In each matrix of the last two axes the rows lie ever higher, or the last few lie higher than
// all before them. As keys, they make a running maximum rise late. A vector rises along itself.
void tw_fill_rising(const tw_tensor *tensor, tw_random *random, void *data);

// Hides the start, the end or whole blocks of each row, alike in some neighbouring rows. A hidden
// float is -inf or very low, and a hidden integer is 0 where the others are 1.
void tw_fill_masked(const tw_tensor *tensor, tw_random *random, void *data);
