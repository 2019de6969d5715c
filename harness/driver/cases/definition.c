#include "definition.h"

#include "facts.h"
#include "keys.h"
#include "operands.h"

#include <string.h>

enum { LONGEST_NAME = 30, MOST_CHOICES = 32 };
#define KNOWN_TYPES (TW_TYPE(TW_TYPE_COUNT) - 1)

// Case lines are read in lower case, and names also end up in file names and in C.
static bool check_name(const char *name, bool may_start_with_digit, tw_error *error) {
    if (name == NULL) {
        return TW_FAIL(error, "it has no name");
    }
    const size_t length = strlen(name);
    return (length > 0 && length <= LONGEST_NAME &&
            strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == length &&
            (may_start_with_digit || name[0] >= 'a')) ||
           TW_FAIL(error, "'%.60s' must be up to %d small letters, digits and underscores%s", name,
                   LONGEST_NAME, may_start_with_digit ? "" : ", starting with a letter");
}

static bool check_choices(const tw_field *field, tw_error *error) {
    const bool is_choice = field->kind == TW_FIELD_CHOICE;
    if (is_choice != (field->choices != NULL) || (is_choice && field->choices[0] == NULL)) {
        return TW_FAIL(error, "it needs either a `kind` or `choices`");
    }
    if ((field->types != 0) != (field->choices == tw_type_names) ||
        (field->types & ~KNOWN_TYPES) != 0) {
        return TW_FAIL(error, "a choice of types has tw_type_names, and TW_TYPE() bits in `types`");
    }
    for (size_t i = 0; is_choice && field->choices[i] != NULL; i++) {
        if (i == MOST_CHOICES) {
            return TW_FAIL(error, "it has over %d choices; does a null end them?", MOST_CHOICES);
        }
        if (!check_name(field->choices[i], true, error)) {
            return false;
        }
    }
    return tw_field_choices(field) == NULL || (field->items <= 1 && !field->is_list) ||
           TW_FAIL(error, "a choice or a flag has one item");
}

static bool check_field(const tw_op *op, const tw_field *field, tw_error *error) {
    if (field->kind > TW_FIELD_DOUBLE || field->items > TW_MAX_ITEMS) {
        return TW_FAIL(error, "it needs a TW_FIELD_ kind, and at most %d items", TW_MAX_ITEMS);
    }
    const size_t size = op->params_size > 0 ? op->params_size : sizeof(tw_params);
    if (field->offset + tw_field_capacity(field) * tw_item_size(field->kind) > size ||
        field->length_offset + sizeof(uint32_t) * field->is_list > size) {
        return TW_FAIL(error, "it does not fit the op's struct: is its kind the member's type?");
    }
    const bool is_size = field->kind == TW_FIELD_SIZE;
    if (((is_size || field->kind == TW_FIELD_INT) && field->max <= field->min) ||
        (is_size && field->min < 0) || field->most < field->least) {
        return TW_FAIL(error, "it needs a range: `min` below `max` for whole numbers, and none "
                              "below 0 for a size; `least` below `most`, or neither, for reals");
    }
    if (field->maximum != NULL && (field->max == 0 || field->items > 1 || field->is_list)) {
        return TW_FAIL(error, "`maximum` is for one whole number with a `max`");
    }
    const tw_problem problem = tw_new_problem(op);
    return check_choices(field, error) &&
           (field->required || tw_field_is_valid(field, &problem.params) ||
            TW_FAIL(error,
                    "its default is out of range: give default_params, or make it required"));
}

static bool check_fields(const tw_op *op, tw_error *error) {
    if (op->field_count > TW_MAX_FIELDS || op->params_size > TW_PARAMS_LIMIT) {
        return TW_FAIL(error, "its parameters are over the limit of %d fields and %d bytes",
                       TW_MAX_FIELDS, TW_PARAMS_LIMIT);
    }
    if ((op->fields != NULL) != (op->field_count > 0) ||
        (op->default_params != NULL && op->params_size == 0)) {
        return TW_FAIL(error,
                       "`fields` goes with field_count, and default_params with params_size");
    }
    for (size_t i = 0; i < op->field_count; i++) {
        const tw_field *field = &op->fields[i];
        if (!check_name(field->name, false, error)) {
            return TW_FAIL_IN(error, "field %zu", i);
        }
        if (!check_field(op, field, error)) {
            return TW_FAIL_IN(error, "the field %s", field->name);
        }
        for (const tw_field *other = op->fields; other < field; other++) {
            if (other->offset == field->offset) {
                return TW_FAIL(error, "the fields %s and %s have the same offset", other->name,
                               field->name);
            }
        }
    }
    return true;
}

static bool check_presence(const tw_op *op, size_t slot, tw_error *error) {
    const tw_operand *operand = tw_op_operand(op, slot);
    if (tw_slot_index(slot) == 0 && (operand->optional || operand->when != NULL)) {
        return TW_FAIL(error, "input 0 and output 0 always exist");
    }
    if (operand->optional && (tw_slot_is_output(slot) || operand->when != NULL)) {
        return TW_FAIL(error, "`optional` is for inputs without `when`; an output needs `when`");
    }
    const char *when = operand->when;
    const tw_field *field =
        when != NULL ? tw_field_find(op->fields, op->field_count, when + (when[0] == '!')) : NULL;
    return when == NULL || (field != NULL && field->items <= 1) ||
           TW_FAIL(error, "`when` must name a flag, a choice or one number among the fields");
}

static bool check_types(const tw_op *op, size_t slot, tw_error *error) {
    const tw_operand *operand = tw_op_operand(op, slot);
    const uint32_t own = operand->types | operand->quantized_types;
    if (slot == (tw_op_has_inputs(op) ? 0 : tw_output_slot(0)) &&
        (own != 0 || operand->describe != NULL || operand->role != TW_ROLE_DATA)) {
        return TW_FAIL(error, "its types are the op's `types`, and it has no role or `describe`");
    }
    if ((own & ~KNOWN_TYPES) != 0) {
        return TW_FAIL(error, "`types` must be TW_TYPE() bits");
    }
    for (tw_type type = 0; operand->range != NULL && type < TW_TYPE_COUNT; type++) {
        if (tw_slot_is_output(slot) ||
            ((tw_possible_types(op, operand) & TW_TYPE(type)) != 0 && tw_type_is_float(type))) {
            return TW_FAIL(error, "`range` is for inputs that hold integers");
        }
    }
    return true;
}

// Only the sizes of operands that always exist are there for later ones.
static bool check_shape(tw_sizes *sizes, size_t slot, tw_error *error) {
    const tw_op *op = sizes->problem->op;
    const tw_operand *operand = tw_op_operand(op, slot);
    tw_sizes own = *sizes;
    tw_tensor tensor = {0};
    tw_status status =
        operand->shape != NULL ? tw_fit_shape(&own, operand->shape, &tensor) : tw_ok();
    const bool is_free = own.count > sizes->count || own.knows_rest > sizes->knows_rest;
    if (status.code != TW_INVALID && is_free && tw_slot_is_output(slot) && tw_op_has_inputs(op)) {
        status = tw_invalid("it has a size, or `...`, that no input always gives");
    }
    if (status.code == TW_INVALID) {
        return TW_FAIL(error, "the shape \"%.100s\": %s", operand->shape, status.reason);
    }
    if (!operand->optional && operand->when == NULL) {
        *sizes = own;
    }
    int64_t ends[2];
    status = operand->range != NULL ? tw_evaluate_range(&own, operand->range, ends) : tw_ok();
    return status.code != TW_INVALID ||
           TW_FAIL(error, "the range \"%.100s\": %s", operand->range, status.reason);
}

static bool check_operands(const tw_op *op, tw_error *error) {
    const tw_problem problem = tw_sample_problem(op);
    tw_sizes sizes;
    tw_start_sizes(&sizes, &problem);
    for (size_t place = 0; place < TW_SLOT_COUNT; place++) {
        const size_t slot = tw_slot_at(place);
        const tw_operand *operand = tw_op_operand(op, slot);
        const size_t index = tw_slot_index(slot);
        const bool after_gap = index > 0 && tw_op_operand(op, tw_slot_at(place - 1)) == NULL;
        if (operand != NULL &&
            !((!after_gap || TW_FAIL(error, "the operand before it has no name")) &&
              check_name(operand->name, false, error) && check_presence(op, slot, error) &&
              check_types(op, slot, error) && check_shape(&sizes, slot, error))) {
            return TW_FAIL_IN(error, "%s %zu", tw_slot_is_output(slot) ? "output" : "input", index);
        }
    }
    return !op->moves_bits || tw_op_has_inputs(op) || TW_FAIL(error, "moves_bits needs an input");
}

static bool check_keys(const tw_op *op, tw_error *error) {
    const tw_keys *keys = tw_make_keys(op);
    bool ok = true;
    for (const tw_key *key = keys->keys; ok && key < keys->keys + keys->count; key++) {
        const tw_slice name = tw_slice_of(key->field->name);
        ok = (tw_find_key(keys, name) == key && tw_find_fact(name) == NULL) ||
             TW_FAIL(error,
                     "the name '%s' is taken: by another field or optional input, or by a "
                     "key of every op",
                     key->field->name);
    }
    tw_keys_free(keys);
    return ok;
}

static bool check_parts(const tw_definition *definition, tw_error *error) {
    const tw_op *op = definition->op;
    if (op->types == 0 || (op->types & ~KNOWN_TYPES) != 0) {
        return TW_FAIL(error, "it needs `types`, such as TW_TYPE(TW_F32)");
    }
    if (definition->reference == NULL || definition->reference->compute == NULL) {
        return TW_FAIL(error, "it needs a reference, with `compute`");
    }
    return check_fields(op, error) && check_operands(op, error) && check_keys(op, error);
}

bool tw_check_definition(const tw_definition *definition, tw_error *error) {
    if (definition->op == NULL) {
        return TW_FAIL(error, "a definition has no op");
    }
    if (!check_name(definition->op->name, false, error)) {
        return TW_FAIL_IN(error, "an op");
    }
    return check_parts(definition, error) || TW_FAIL_IN(error, "the op %s", definition->op->name);
}
