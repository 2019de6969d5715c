// The list of generators.
#include "generator.h"

static const tw_generator *const generators[] = {
    &tw_pool2d_generator,          //
    &tw_activation_generator,      //
    &tw_floor_generator,           //
    &tw_convert_generator,         //
    &tw_copy_generator,            //
    &tw_pad_generator,             //
    &tw_fill_generator,            //
    &tw_permute_generator,         //
    &tw_reshape_generator,         //
    &tw_add_generator,             //
    &tw_mul_generator,             //
    &tw_softmax_generator,         //
    &tw_fully_connected_generator, //
    &tw_conv2d_generator,          //
};

const tw_generator *tw_generator_for(const tw_op *op) {
    for (size_t i = 0; i < TW_COUNT(generators); i++) {
        if (generators[i]->op == op) {
            return generators[i];
        }
    }
    return NULL;
}
