#include "choose.h"

#include "cut.h"
#include "data.h"
#include "operands.h"

#include <math.h>

static void fit_quantization(tw_tensor *tensor) {
    tw_quantization *quantization = &tensor->quantization;
    const tw_type type = tensor->type;
    quantization->scale = quantization->scale > 0 ? quantization->scale : 1;
    quantization->zero_point =
        tw_type_has_zero_point(type)
            ? (int32_t)fmin(fmax(quantization->zero_point, tw_type_min(type)), tw_type_max(type))
            : 0;
}

static bool retype(tw_case *c, const tw_key *key, tw_type type) {
    tw_problem *problem = &c->problem;
    if (key->slot != TW_NO_SLOT && !tw_slot_is_output(key->slot)) {
        tw_retype_input(c, tw_slot_index(key->slot), type);
    }
    tw_key_set(key, c, &(tw_value){1, {type}});
    tw_error ignored;
    if (!tw_field_allows(key->field, type) || !tw_describe_inputs(c, &ignored)) {
        return false;
    }
    for (size_t i = 0; i < TW_INPUT_LIMIT && tw_op_input(problem->op, i) != NULL; i++) {
        fit_quantization(&problem->inputs[i]);
    }
    // A first finish, under a quantization that suits any type, gives the outputs' types.
    tw_quantization wanted[TW_OUTPUT_LIMIT];
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        wanted[i] = problem->outputs[i].quantization;
        problem->outputs[i].quantization =
            (tw_quantization){.scale = problem->op->moves_bits ? 0 : 1};
    }
    if (!tw_case_finish(c, &ignored)) {
        return false;
    }
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        problem->outputs[i].quantization = wanted[i];
        fit_quantization(&problem->outputs[i]);
    }
    return tw_case_finish(c, &ignored) && tw_case_check_values(c, &ignored);
}

bool tw_case_choose(tw_case *c, const tw_key *key, size_t choice) {
    if (key->field->types != 0) {
        return retype(c, key, (tw_type)choice);
    }
    tw_error ignored;
    tw_key_set(key, c, &(tw_value){1, {(double)choice}});
    tw_case_refit(c);
    return tw_case_finish(c, &ignored) && tw_case_check_values(c, &ignored);
}
