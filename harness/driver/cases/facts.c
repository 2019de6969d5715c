#include "facts.h"

#include "data.h"
#include "stored.h"

#include <math.h>

static double rank(const tw_case *c) {
    return tw_problem_subject(&c->problem)->rank;
}

static double elements(const tw_case *c) {
    return (double)tw_tensor_count(tw_problem_subject(&c->problem));
}

static double strided(const tw_case *c) {
    bool any = c->placement.row_guard;
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        any = any || c->gaps[slot].count > 0;
    }
    return any;
}

static double far(const tw_case *c) {
    bool any = false;
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        any = any || tw_tensor_span(tw_problem_tensor(&c->problem, slot)) > TW_MAX_SPAN;
    }
    return any;
}

static double requantized(const tw_case *c) {
    const tw_tensor *input = &c->problem.inputs[0];
    const tw_tensor *output = &c->problem.outputs[0];
    return input->rank > 0 && tw_type_is_quantized(input->type) &&
           tw_type_is_quantized(output->type) && !tw_same_encoding(input, output);
}

static double per_channel(const tw_case *c) {
    bool any = false;
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        any = any || c->channel_counts[i] > 1;
    }
    return any;
}

static double empty_window(const tw_case *c) {
    const tw_tensor *output = &c->problem.outputs[0];
    if (c->problem.inputs[0].rank == 0 || tw_tensor_count(output) == 0) {
        return false;
    }
    // Windows slide along each axis independently, so it is enough to walk each on its own.
    for (uint32_t axis = 0; axis < output->rank; axis++) {
        size_t position[TW_MAX_RANK] = {0};
        for (tw_ref_region region; position[axis] < output->shape[axis]; position[axis]++) {
            if (!tw_reference_sources(tw_reference_of(c->problem.op), &c->problem, position, 0,
                                      &region)) {
                return true;
            }
        }
    }
    return false;
}

typedef struct survey {
    bool nan, infinity, subnormal, negative_zero;
    double largest, smallest;
} survey;

static survey survey_floats(const tw_case *c) {
    survey found = {.smallest = INFINITY};
    tw_inputs inputs = tw_make_inputs(c);
    for (size_t input = 0; input < TW_INPUT_LIMIT; input++) {
        const tw_type type = c->problem.inputs[input].type;
        const size_t count =
            tw_type_is_float(type) ? tw_tensor_count(&c->problem.inputs[input]) : 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t bits = tw_load_bits(inputs.data[input], tw_type_size(type), i);
            const uint32_t magnitude = bits & ~tw_sign_bit(type);
            found.nan |= magnitude > tw_infinity_bits(type);
            found.infinity |= magnitude == tw_infinity_bits(type);
            found.subnormal |= magnitude > 0 && magnitude < tw_least_normal_bits(type);
            found.negative_zero |= bits == tw_sign_bit(type);
            if (magnitude < tw_infinity_bits(type)) {
                const double number = tw_stored_number(type, magnitude);
                found.largest = fmax(found.largest, number);
                found.smallest = number > 0 ? fmin(found.smallest, number) : found.smallest;
            }
        }
    }
    tw_inputs_free(&inputs);
    return found;
}

static double has_nan(const tw_case *c) {
    return survey_floats(c).nan;
}

static double has_inf(const tw_case *c) {
    return survey_floats(c).infinity;
}

static double has_subnormal(const tw_case *c) {
    return survey_floats(c).subnormal;
}

static double has_negative_zero(const tw_case *c) {
    return survey_floats(c).negative_zero;
}

static double has_zero_row(const tw_case *c) {
    const tw_tensor *tensor = &c->problem.inputs[0];
    const size_t count = tw_tensor_count(tensor);
    bool found = false;
    tw_inputs inputs = tw_make_inputs(c);
    for (size_t i = 0, zeros = 0; i < count && tw_type_is_real(tensor->type) && !found; i++) {
        const size_t length = tensor->shape[tensor->rank - 1];
        zeros = (i % length > 0 ? zeros : 0) + (tw_ref_decode(tensor, inputs.data[0], i) == 0);
        found = zeros == length;
    }
    tw_inputs_free(&inputs);
    return found;
}

static double largest(const tw_case *c) {
    return survey_floats(c).largest;
}

static double smallest(const tw_case *c) {
    return survey_floats(c).smallest;
}

static double largest_s32(const tw_case *c) {
    double found = 0;
    tw_inputs inputs = tw_make_inputs(c);
    for (size_t input = 0; input < TW_INPUT_LIMIT; input++) {
        const tw_tensor *tensor = &c->problem.inputs[input];
        const size_t count = !tw_type_is_real(tensor->type) ? tw_tensor_count(tensor) : 0;
        for (size_t i = 0; i < count; i++) {
            found = fmax(found, fabs(tw_ref_decode(tensor, inputs.data[input], i)));
        }
    }
    tw_inputs_free(&inputs);
    return found;
}

static double step_of(const tw_tensor *tensor) {
    if (tensor->rank == 0 || !tw_type_is_quantized(tensor->type)) {
        return 1;
    }
    const float *channels = tensor->quantization.channel_scales;
    double step = channels != NULL ? 0 : tensor->quantization.scale;
    for (size_t i = 0; channels != NULL && i < tensor->shape[0]; i++) {
        step = fmax(step, channels[i]);
    }
    return step;
}

static double gain(const tw_case *c) {
    const tw_problem *problem = &c->problem;
    const bool weighted = problem->op->inputs[1].role == TW_ROLE_WEIGHTS;
    const double weight = weighted ? step_of(&problem->inputs[1]) : 1;
    return step_of(&problem->inputs[0]) * weight / step_of(&problem->outputs[0]);
}

#define FLAG(key, text) .name = (key), .help = (text), .kind = TW_FIELD_FLAG
#define SIZE(key, text)                                                                            \
    .name = (key), .help = (text), .kind = TW_FIELD_SIZE, .max = INT64_C(1) << 53

const tw_fact tw_facts[] = {
    {{SIZE("rank", "the number of axes in shape")}, rank},
    {{SIZE("elements", "the number of elements in shape")}, elements},
    {{FLAG("strided", "a tensor has gaps")}, strided},
    {{FLAG("far", "a tensor with its gaps spans over 2^30 bytes")}, far},
    {{FLAG("requantized", "input and output are quantized differently")}, requantized},
    {{FLAG("per_channel", "the weights have a scale per channel")}, per_channel},
    {{FLAG("empty_window", "an output element is computed from no input element")}, empty_window},
    {{FLAG("has_nan", "an input holds NaN")}, has_nan},
    {{FLAG("has_inf", "an input holds an infinity")}, has_inf},
    {{FLAG("has_subnormal", "an input holds a subnormal")}, has_subnormal},
    {{FLAG("has_negative_zero", "an input holds -0")}, has_negative_zero},
    {{FLAG("has_zero_row", "input 0 has a row of zeros")}, has_zero_row},
    {{.name = "largest",
      .help = "the largest finite magnitude in a float input",
      .kind = TW_FIELD_FLOAT},
     largest},
    {{.name = "smallest",
      .help = "the smallest magnitude above 0 in a float input",
      .kind = TW_FIELD_FLOAT},
     smallest},
    {{SIZE("largest_s32", "the largest magnitude in an integer input, such as a bias")},
     largest_s32},
    {{.name = "gain",
      .help = "input 0's scale, times the weights' largest, over the output's; a float's is 1",
      .kind = TW_FIELD_FLOAT},
     gain},
};

const size_t tw_fact_count = TW_COUNT(tw_facts);

const tw_fact *tw_find_fact(tw_slice name) {
    for (size_t i = 0; i < tw_fact_count; i++) {
        if (tw_slice_is(name, tw_facts[i].field.name)) {
            return &tw_facts[i];
        }
    }
    return NULL;
}
