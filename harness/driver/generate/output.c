#include "output.h"

#include "cases/data.h"
#include "judge/expectation.h"

#include <float.h>
#include <math.h>

typedef struct range {
    double low, high;
    double sample; // the magnitude of one of the larger results, or 0
} range;

// The range of the finite results; empty if there are none.
static range measure(tw_draw *draw, const tw_expected *output) {
    range found = {INFINITY, -INFINITY, 0};
    for (size_t i = 0; i < output->count; i++) {
        const double exact = output->exact[i];
        if (fabs(exact) <= FLT_MAX) {
            found.low = exact < found.low ? exact : found.low;
            found.high = exact > found.high ? exact : found.high;
        }
    }
    for (size_t tries = 0; tries < 3 && output->count > 0; tries++) {
        const double magnitude = fabs(output->exact[tw_between(draw, 0, output->count - 1)]);
        found.sample = magnitude <= FLT_MAX ? fmax(found.sample, magnitude) : found.sample;
    }
    return found;
}

static float legal_scale(double scale) {
    return (float)fmin(fmax(scale, TW_MIN_SCALE), TW_MAX_SCALE);
}

// Changes a scale a little, so that one result lies a few millionths of itself from a tie. That is
// too far for float32 arithmetic to round it the wrong way, and near enough for a short multiplier.
static float aim_beside_tie(tw_draw *draw, float scale, double result) {
    const double steps = floor(result / scale);
    const double distance = ldexp(1, -(int)tw_between(draw, 18, 20));
    const double side = tw_chance(draw, 50) ? 1 + distance : 1 - distance;
    return steps < 8 ? scale : legal_scale(result / (steps + 0.5) * side);
}

// Spreads the results over the type, at times a little past both its ends.
static void fit_quantization(tw_draw *draw, tw_tensor *output, range results) {
    const double min = tw_type_min(output->type);
    const double max = tw_type_max(output->type);
    double low = fmin(results.low, 0);
    double high = fmax(results.high, 0);
    if (!tw_type_has_zero_point(output->type)) {
        high = fmax(high, -low);
        low = -high;
    }
    const double stretch = 0.9 + 0.6 * tw_uniform(draw);
    float scale = legal_scale((high - low) / (max - min) * stretch);
    scale = tw_chance(draw, 25) ? legal_scale(ldexp(2, ilogbf(scale)))
                                : aim_beside_tie(draw, scale, results.sample);
    const double zero_point = rint((min + max) / 2 - (low + high) / 2 / scale);
    output->quantization.scale = scale;
    output->quantization.zero_point =
        !tw_type_has_zero_point(output->type) ? 0 : (int32_t)fmin(fmax(zero_point, min), max);
}

// The ratio of the input's scale to the output's is what requantization multiplies by.
static double draw_ratio(tw_draw *draw) {
    const size_t style = tw_between(draw, 0, 9);
    const double power = ldexp(1, (int)tw_between(draw, 0, 4) - 3);
    if (style < 1) {
        return 1;
    }
    if (style < 4) {
        return power;
    }
    if (style < 6) { // a fixed-point multiplier for this rounds up to the power
        return power * (1 - ldexp(1, -(int)tw_between(draw, 14, 23)));
    }
    if (style < 8) {
        return tw_log_uniform(draw, -3, 1);
    }
    if (style < 9) { // results beyond 16 bits, which wrap unless every narrowing saturates
        return tw_log_uniform(draw, 8, 12);
    }
    // The widest ratios end at the limits of a scale, and need shifts longer than a register.
    const double wide = tw_log_uniform(draw, 0, 60);
    return tw_chance(draw, 65) ? 1 / wide : wide;
}

static void draw_quantization(tw_draw *draw, tw_tensor *output) {
    tw_problem *problem = draw->problem;
    const tw_tensor *input = &problem->inputs[0];
    const bool alike = input->type == output->type;
    if (problem->op->moves_bits || (alike && draw->output_scale == 0 && tw_chance(draw, 55))) {
        output->quantization = input->quantization;
        // A kernel that compares only the scales takes this for a plain copy.
        if (!problem->op->moves_bits && tw_chance(draw, 30)) {
            output->quantization.zero_point = tw_draw_zero_point(draw, output->type);
        }
        return;
    }
    const double usual = tw_type_is_quantized(input->type)
                             ? input->quantization.scale
                             : ldexp(16, -8 * (int)tw_type_size(output->type));
    const double around = draw->output_scale != 0 ? draw->output_scale : usual;
    output->quantization.scale = legal_scale(around / draw_ratio(draw));
    output->quantization.zero_point = alike && tw_chance(draw, 35)
                                          ? input->quantization.zero_point
                                          : tw_draw_zero_point(draw, output->type);
}

// Bounds inside the results, so that both change something.
static void draw_clamp(tw_draw *draw, const tw_field *field, range results) {
    tw_value bounds = {2, {0, 6}};
    if (results.low <= results.high && tw_chance(draw, 85)) {
        const double width = results.high - results.low;
        bounds.items[0] = results.low + 0.45 * width * tw_uniform(draw);
        bounds.items[1] = results.high - 0.45 * width * tw_uniform(draw);
    }
    if (tw_chance(draw, 25)) {
        const size_t open = tw_between(draw, 0, 1);
        bounds.items[open] = open == 0 ? -INFINITY : INFINITY;
    }
    tw_field_set(field, &draw->problem->params, &bounds);
}

const tw_field *tw_clamp_field(const tw_op *op) {
    const tw_field *field = tw_field_find(op->fields, op->field_count, "clamp");
    return field != NULL && tw_field_is_real(field) && field->items == 2 ? field : NULL;
}

// A mistake in the reference is left for the judge to report.
static void measure_all(tw_draw *draw, range results[TW_OUTPUT_LIMIT]) {
    tw_inputs inputs = tw_make_inputs(draw->state->c);
    tw_expectation expectation = {0};
    tw_error ignored;
    const bool ok = tw_run_reference(&expectation, draw->problem, tw_inputs_view(&inputs),
                                     &(tw_contract){0}, &ignored);
    for (size_t i = 0; ok && i < TW_OUTPUT_LIMIT; i++) {
        results[i] = measure(draw, &expectation.outputs[i]);
    }
    tw_expectation_free(&expectation);
    tw_inputs_free(&inputs);
}

bool tw_draw_output(tw_draw *draw, bool measures, tw_error *error) {
    const tw_op *op = draw->problem->op;
    tw_tensor *outputs = draw->problem->outputs;
    const bool own = draw->keeps_output_quantization;
    // A first finish, under any quantization, gives the outputs' types.
    for (size_t i = op->moves_bits; !own && i < TW_OUTPUT_LIMIT; i++) {
        outputs[i].quantization = (tw_quantization){.scale = 1};
    }
    if (!tw_case_finish(draw->state->c, error)) {
        return false;
    }
    bool quantizes = false;
    for (size_t i = 0; !own && i < TW_OUTPUT_LIMIT; i++) {
        quantizes |= outputs[i].rank > 0 && tw_type_is_quantized(outputs[i].type);
    }
    const bool clamps = tw_clamp_field(op) != NULL && tw_chance(draw, 28);
    const bool fits =
        quantizes && !op->moves_bits && (draw->layer > 0 || tw_chance(draw, draw->fit_percent));
    range results[TW_OUTPUT_LIMIT] = {0};
    if (measures && (fits || clamps)) {
        measure_all(draw, results);
    }
    for (size_t i = 0; quantizes && i < TW_OUTPUT_LIMIT; i++) {
        if (outputs[i].rank == 0 || !tw_type_is_quantized(outputs[i].type)) {
            continue;
        }
        if (measures && fits && results[i].low <= results[i].high) {
            fit_quantization(draw, &outputs[i], results[i]);
        } else {
            draw_quantization(draw, &outputs[i]);
        }
    }
    if (clamps) {
        draw_clamp(draw, tw_clamp_field(op), results[0]);
    }
    tw_pin(draw);
    return tw_case_finish(draw->state->c, error);
}
