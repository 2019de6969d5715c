#include <string.h>
#include <twincheck/ops.h>

const tw_op *const tw_ops[] = {
    &tw_op_pool2d,          //
    &tw_op_activation,      //
    &tw_op_floor,           //
    &tw_op_copy,            //
    &tw_op_pad,             //
    &tw_op_fill,            //
    &tw_op_permute,         //
    &tw_op_reshape,         //
    &tw_op_convert,         //
    &tw_op_add,             //
    &tw_op_mul,             //
    &tw_op_softmax,         //
    &tw_op_fully_connected, //
    &tw_op_conv2d,          //
};

const size_t tw_op_count = TW_COUNT(tw_ops);

const tw_op *tw_op_find(const char *name) {
    for (size_t i = 0; i < tw_op_count; i++) {
        if (strcmp(tw_ops[i]->name, name) == 0) {
            return tw_ops[i];
        }
    }
    return NULL;
}
