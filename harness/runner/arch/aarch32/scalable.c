// What the runner asks about SVE and SME. No 32-bit core has either.
#include "runner/arch.h"

size_t tw_vector_bytes(tw_vector_mode mode) {
    (void)mode;
    return 0;
}

bool tw_outer_products_are_right(void) {
    return true;
}

const char *tw_describe_illegal(const void *instruction, bool was_streaming) {
    (void)instruction, (void)was_streaming;
    return "an instruction that this CPU lacks";
}
