// Copies the rows of one operand to and from a buffer where they lie end to end.
#pragma once

#include "map.h"

// How far past the packed elements tw_pack_rows may write.
enum { TW_PACK_MARGIN = 32 };

// Whether the elements already lie end to end.
static inline bool tw_rows_are_packed(const tw_rows *operand, size_t length, size_t rows) {
    return (length == 1 || operand->step == operand->element_size) &&
           (rows == 1 || operand->row_step == length * operand->element_size);
}

void tw_pack_rows(char *packed, const tw_rows *from, size_t length, size_t rows);
void tw_unpack_rows(const tw_rows *to, const char *packed, size_t length, size_t rows);
