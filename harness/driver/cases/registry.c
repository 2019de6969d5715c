#include "registry.h"

#include <twincheck/ops.h>

size_t tw_registered_count(void) {
    return tw_op_count;
}

const tw_op *tw_registered_op(size_t index) {
    return tw_ops[index];
}

size_t tw_op_index(const tw_op *op) {
    size_t index = 0;
    while (tw_ops[index] != op) {
        index++;
    }
    return index;
}

const tw_op *tw_op_named(const char *name) {
    return tw_op_find(name);
}
