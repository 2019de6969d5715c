#include "retype.h"

#include "base/memory.h"
#include "stored.h"

#include <math.h>
#include <stdlib.h>

static double limit(double number, tw_type type) {
    return fmin(fmax(number, tw_type_min(type)), tw_type_max(type));
}

static void fit_quantization(tw_quantization *quantization, tw_type type) {
    const bool asymmetric = (TW_TYPE(type) & TW_BYTE_TYPES) != 0;
    quantization->scale = quantization->scale > 0 ? quantization->scale : 1;
    quantization->zero_point = asymmetric ? (int32_t)limit(quantization->zero_point, type) : 0;
}

// A quantized value keeps its distance from the zero point.
static void *convert_values(const void *values, const tw_tensor *from, const tw_tensor *to) {
    const size_t count = tw_tensor_count(from);
    void *converted = tw_resize(NULL, count, tw_type_size(to->type));
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = tw_load_bits(values, tw_type_size(from->type), i);
        const double number = tw_stored_number(from->type, bits) -
                              (from->quantization.zero_point - to->quantization.zero_point);
        tw_store_bits(converted, tw_type_size(to->type), i,
                      tw_type_is_float(to->type)
                          ? tw_float_bits(to->type, number)
                          : tw_ordinal_bits(to->type, (int32_t)limit(rint(number), to->type)));
    }
    return converted;
}

bool tw_case_retype(tw_case *changed, const tw_case *original) {
    tw_problem *problem = &changed->problem;
    const tw_type type = tw_problem_subject(problem)->type;
    const bool weighted = problem->op->operands == TW_WEIGHTED;
    fit_quantization(&problem->inputs[0].quantization, type);
    fit_quantization(&problem->inputs[1].quantization, weighted ? TW_QS16 : type);
    // A first finish, under a quantization that suits any type, gives the output's type.
    tw_quantization wanted = problem->outputs[0].quantization;
    problem->outputs[0].quantization = (tw_quantization){.scale = problem->op->moves_bits ? 0 : 1};
    if (problem->op->operands == TW_NO_INPUT) {
        problem->outputs[0].quantization.scale = 1;
    }
    tw_error ignored;
    if (!tw_case_finish(changed, &ignored)) {
        return false;
    }
    fit_quantization(&wanted, problem->outputs[0].type);
    problem->outputs[0].quantization = wanted;
    for (size_t i = 0; i < TW_MAX_INPUTS; i++) {
        const tw_tensor *before = &original->problem.inputs[i];
        if (original->values[i] != NULL && problem->inputs[i].type != before->type) {
            free(changed->values[i]);
            changed->values[i] = convert_values(original->values[i], before, &problem->inputs[i]);
        }
    }
    return tw_case_finish(changed, &ignored);
}
