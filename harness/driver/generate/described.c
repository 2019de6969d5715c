// The default generator, which knows an op only by its description.
#include "draw.h"

#include "base/smaller.h"
#include "cases/operands.h"
#include "grow.h"

#include <math.h>
#include <string.h>

static double draw_whole_number(tw_draw *draw, const tw_field *field) {
    const size_t width = (size_t)(field->max - field->min);
    if (width <= 16) {
        return (double)field->min + (double)tw_between(draw, 0, width);
    }
    // Near 0 if that is in range: the far end of a size is a limit, and seldom a valid case.
    const double size =
        (double)tw_draw_length(draw, tw_chance(draw, 60) ? 8 : 130) - tw_chance(draw, 15);
    const double origin = fmin(fmax(0, (double)field->min - 1), (double)field->max);
    const double number = field->min < 0 && tw_chance(draw, 40) ? origin - size : origin + size;
    const bool at_end = field->kind == TW_FIELD_INT && tw_chance(draw, 6);
    return at_end ? (double)(tw_chance(draw, 50) ? field->min : field->max)
                  : fmin(fmax(number, (double)field->min), (double)field->max);
}

static double draw_real_number(tw_draw *draw, const tw_field *field) {
    static const float plain[] = {0, 1, -1, 0.5F, 2, 0.1F};
    const double least = fmax(field->least, -0x1p20);
    const double most = fmin(field->most, 0x1p20);
    if (field->least == field->most || least >= most) {
        const float size = tw_chance(draw, 25) ? TW_PICK(draw, plain) : tw_log_uniform(draw, -8, 8);
        return tw_chance(draw, 25) ? -size : size;
    }
    if (tw_chance(draw, 10)) {
        return tw_chance(draw, 50) ? least : most;
    }
    // A range that spans powers of ten, such as an epsilon's, is drawn on a log scale.
    const int top = ilogb(fmax(fabs(least), fabs(most))) + 1;
    const double size = tw_log_uniform(draw, least > 0 ? ilogb(least) : top - 24, top);
    const double number = least < 0 && tw_chance(draw, 50) ? -size : size;
    const bool fits = number >= least && number <= most && tw_chance(draw, 60);
    return fits ? number : least + (most - least) * tw_uniform(draw);
}

static double draw_item(tw_draw *draw, const tw_field *field) {
    const char *const *choices = tw_field_choices(field);
    size_t count = 0;
    while (choices != NULL && choices[count] != NULL) {
        count++;
    }
    if (count > 0) {
        return field->types != 0 ? tw_draw_type(draw, field->types)
                                 : (double)tw_between(draw, 0, count - 1);
    }
    return tw_field_is_real(field) ? draw_real_number(draw, field) : draw_whole_number(draw, field);
}

static void draw_field(tw_draw *draw, const tw_field *field) {
    const bool is_choice = tw_field_choices(field) != NULL;
    if (field == tw_clamp_field(draw->problem->op) ||
        (!is_choice && !field->required && tw_chance(draw, 25))) {
        return;
    }
    const uint32_t capacity = tw_field_capacity(field);
    tw_value value = {.count = field->is_list ? (uint32_t)tw_between(draw, 1, capacity) : capacity};
    const bool is_zero = field->zero != NULL && !field->is_list && tw_chance(draw, 15);
    const bool are_equal = tw_chance(draw, 40);
    for (uint32_t i = 0; !is_zero && i < value.count; i++) {
        value.items[i] = i > 0 && are_equal ? value.items[0] : draw_item(draw, field);
    }
    tw_field_set(field, &draw->problem->params, &value);
}

void tw_draw_parameters(tw_draw *draw) {
    const tw_op *op = draw->problem->op;
    for (size_t i = 0; i < op->field_count; i++) {
        draw_field(draw, &op->fields[i]);
    }
    const tw_tensor *subject = tw_problem_subject(draw->problem);
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const tw_operand *operand = tw_op_operand(op, slot);
        tw_tensor *tensor = tw_problem_edit_tensor(draw->problem, slot);
        if (operand != NULL && tensor != subject) {
            tensor->type = tw_draw_type(draw, tw_operand_types(operand, subject->type));
        }
        if (operand != NULL && operand->optional) {
            draw->present[tw_slot_index(slot)] = tw_chance(draw, 60);
        }
    }
    tw_pin(draw);
}

void tw_tie_to(tw_draw *draw, size_t input) {
    tw_tensor tied[TW_INPUT_LIMIT];
    tw_tie_shapes(draw->state->c, input, tied); // if they cannot agree, the draw is thrown away
    memcpy(draw->problem->inputs, tied, sizeof tied);
}

// One axis, most often the innermost, gets the first pick of the budget.
static void draw_axes(tw_draw *draw, tw_tensor *tensor, uint32_t rank, size_t budget) {
    const size_t longest = tw_chance(draw, 50) ? rank - 1 : tw_between(draw, 0, rank - 1);
    tensor->rank = rank;
    for (uint32_t i = 0; i < rank; i++) {
        const size_t most =
            i == 0 && rank > 1 ? budget / (4 * (size_t)rank - 4) : budget / (rank - i);
        size_t *extent = &tensor->shape[(longest + i) % rank];
        *extent = tw_draw_length(draw, most > 4 ? most : 4);
        budget /= *extent;
    }
    if (tw_chance(draw, 2)) {
        tensor->shape[tw_between(draw, 0, rank - 1)] = 0;
    }
}

// The number of axes that a pattern spells out.
static uint32_t least_rank(const char *pattern) {
    uint32_t rank = strstr(pattern, "...") == NULL;
    for (const char *comma = pattern; (comma = strchr(comma, ',')) != NULL; comma++) {
        rank++;
    }
    return rank;
}

static void draw_subject(tw_draw *draw, tw_tensor *subject, const char *pattern, size_t budget) {
    const bool any_rank = pattern == NULL || strstr(pattern, "...") != NULL;
    if (any_rank) {
        tw_draw_shape(draw, subject, budget);
    }
    if (pattern != NULL && (!any_rank || subject->rank < least_rank(pattern))) {
        draw_axes(draw, subject, least_rank(pattern), budget);
    }
}

// Each new size multiplies the work, so it is small beside a large input 0.
static void draw_further_input(tw_draw *draw, size_t input, size_t budget) {
    const char *pattern = tw_op_input(draw->problem->op, input)->shape;
    const tw_tensor *subject = &draw->problem->inputs[0];
    tw_tensor *tensor = &draw->problem->inputs[input];
    const size_t room = 8 * budget / (tw_smaller(tw_tensor_count(subject), 8 * budget) + 1);
    if (pattern == NULL && tw_chance(draw, 60)) { // the op's rules are likeliest to take this
        tensor->rank = subject->rank;
        memcpy(tensor->shape, subject->shape, sizeof tensor->shape);
    } else if (pattern == NULL || strstr(pattern, "...") != NULL) {
        draw_subject(draw, tensor, pattern, tw_smaller(room, budget) + 4);
    } else {
        tensor->rank = least_rank(pattern);
        const size_t most = tw_smaller(room, tensor->rank > 2 ? 18 : 80);
        for (uint32_t axis = 0; axis < tensor->rank; axis++) {
            tensor->shape[axis] =
                tw_draw_length(draw, tensor->rank > 2 && tw_chance(draw, 60) ? 3 : most + 4);
        }
    }
}

// The elements of input 0 that the first result is computed from. False if the draw is invalid.
static bool find_sources(const tw_draw *draw, tw_ref_region *region) {
    tw_case trial;
    const tw_problem *problem = &trial.problem;
    const bool found = tw_finish_copy(draw, &trial) && tw_tensor_count(problem->outputs) > 0 &&
                       tw_reference_sources(tw_reference_of(problem->op), problem,
                                            (const size_t[TW_MAX_RANK]){0}, 0, region);
    tw_case_free(&trial);
    return found;
}

static size_t count_terms(const tw_draw *draw) {
    tw_ref_region region;
    const uint32_t rank = find_sources(draw, &region) ? draw->problem->inputs[0].rank : 0;
    size_t terms = 1;
    for (uint32_t axis = 0; axis < rank; axis++) {
        terms *= region.count[axis];
    }
    return terms;
}

// Stretches the innermost axis that the op sums over, and shortens the others. False if none is.
static bool lengthen_sum(tw_draw *draw) {
    tw_tensor *input = &draw->problem->inputs[0];
    tw_ref_region region;
    uint32_t summed = find_sources(draw, &region) ? input->rank : 0;
    while (summed > 0 &&
           (region.count[summed - 1] < 2 || region.count[summed - 1] < input->shape[summed - 1])) {
        summed--;
    }
    for (uint32_t axis = 0; summed > 0 && axis < input->rank; axis++) {
        const size_t most = axis == 0 ? tw_smaller(1 + 12000 / draw->long_sum, 6) : 1;
        input->shape[axis] =
            axis + 1 == summed ? tw_draw_long_sum(draw) : tw_between(draw, 1, most);
    }
    return summed > 0;
}

static void draw_further_inputs(tw_draw *draw, size_t budget) {
    tw_problem *problem = draw->problem;
    tw_pin(draw);
    for (size_t i = 1; i < TW_INPUT_LIMIT; i++) {
        if (tw_keys_of(problem->op)->shapes[i] != NULL && tw_case_has_input(draw->state->c, i)) {
            draw_further_input(draw, i, budget);
        }
    }
    tw_tie_to(draw, 0);
    // A shape that the user has pinned leads the others.
    for (size_t i = 1; i < TW_INPUT_LIMIT && draw->state->where->count > 0; i++) {
        const tw_problem drawn = *problem;
        tw_pin(draw);
        if (!tw_same_shape(&drawn.inputs[i], &problem->inputs[i])) {
            tw_tie_to(draw, i);
        } else {
            *problem = drawn;
        }
    }
}

void tw_draw_shapes(tw_draw *draw) {
    tw_problem *problem = draw->problem;
    const bool has_inputs = tw_op_has_inputs(problem->op);
    const size_t budget = tw_draw_budget(draw);
    tw_tensor *subject = tw_case_subject(draw->state->c);
    const size_t layer = draw->layer;
    draw->layer = 0; // a layer grows from a small case
    draw_subject(draw, subject,
                 (has_inputs ? tw_op_input(problem->op, 0) : problem->op->outputs)->shape, budget);
    draw_further_inputs(draw, budget);
    draw->layer = layer;
    if (layer > 0) {
        tw_grow_into_layer(draw);
    } else if (draw->long_sum > 0 && lengthen_sum(draw)) {
        draw_further_inputs(draw, budget);
    }
}

void tw_draw_data(tw_draw *draw) {
    static const tw_pattern ordinary[] = {TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_UNIFORM,
                                          TW_DATA_POSITIVE, TW_DATA_NARROW};
    tw_problem *problem = draw->problem;
    const size_t terms = count_terms(draw);
    const bool sparse = terms > 1 && tw_wants_sparse(draw, terms);
    // One wild value can leave a result unjudged, so most cases have at most one wild input.
    const size_t wild = tw_between(draw, 0, 3);
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (!tw_case_has_input(draw->state->c, i)) {
            continue;
        }
        const tw_role role = tw_op_input(problem->op, i)->role;
        tw_draw_input(draw, i);
        if (i != wild && tw_type_is_float(problem->inputs[i].type) &&
            tw_chance(draw, i == 0 ? 50 : 80)) {
            draw->patterns[i] = TW_PICK(draw, ordinary);
        }
        if (sparse && tw_type_is_real(problem->inputs[i].type)) {
            tw_draw_sparse(draw, i, i == 0 ? TW_DATA_SPARSE : TW_DATA_SIGNS);
        }
        if (role == TW_ROLE_WEIGHTS && tw_type_is_quantized(problem->inputs[i].type) &&
            tw_chance(draw, 50)) {
            tw_draw_channel_scales(draw, i);
        }
    }
    draw->fit_percent = sparse ? 100 : 85;
    tw_pin(draw);
}

void tw_draw_from_description(tw_draw *draw) {
    tw_draw_parameters(draw);
    tw_draw_shapes(draw);
    tw_draw_data(draw);
}
