#include <string.h>
#include <twincheck/ops.h>
#include <twincheck/ops/list.h>

#define DESCRIPTION(op, reference, generator) &(op),
const tw_op *const tw_ops[] = {TW_BUILT_IN_OPS(DESCRIPTION) NULL};
const size_t tw_op_count = TW_COUNT(tw_ops) - 1;

const tw_op *tw_op_find(const char *name) {
    for (size_t i = 0; i < tw_op_count; i++) {
        if (strcmp(tw_ops[i]->name, name) == 0) {
            return tw_ops[i];
        }
    }
    return NULL;
}
