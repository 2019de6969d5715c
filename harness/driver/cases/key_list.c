// Works out the keys of an op from its description.
#include "keys.h"

#include "base/memory.h"
#include "operands.h"

#include <stdlib.h>

// A field of the keys' own, with its texts.
typedef struct named_field {
    tw_field field;
    char name[32], help[128];
} named_field;

typedef struct key_list {
    tw_keys keys;
    named_field fields[TW_MAX_KEYS];
} key_list;

static const tw_field type_field = {
    .offset = offsetof(tw_tensor, type), .required = true, .choices = tw_type_names};
static const tw_field shape_field = {.kind = TW_FIELD_SIZE,
                                     .offset = offsetof(tw_tensor, shape),
                                     .items = TW_MAX_RANK,
                                     .is_list = true,
                                     .length_offset = offsetof(tw_tensor, rank),
                                     .separator = 'x',
                                     .max = TW_MAX_ELEMENTS,
                                     .required = true};
static const tw_field quantization_field = {.kind = TW_FIELD_FLOAT, .items = 2};
static const tw_field gap_field = {.kind = TW_FIELD_SIZE,
                                   .offset = offsetof(tw_gaps, elements),
                                   .items = TW_MAX_RANK,
                                   .is_list = true,
                                   .length_offset = offsetof(tw_gaps, count),
                                   .max = TW_MAX_FAR_SPAN};
static const tw_field seed_field = {
    .name = "seed", .help = "seeds the data", .kind = TW_FIELD_SIZE, .max = INT64_C(1) << 53};

static const char *const rule_names[] = {
    "no",           "type",        "rank",           "overlap",  "alignment", "scale", "zero_point",
    "output_shape", "output_type", "requantization", "operands", "parameter", NULL,
};
static const tw_field invalid_field = {.name = "invalid",
                                       .help = "has no effect; lines from 0.1.0 may have it",
                                       .choices = rule_names};

// Where item `index` of an array in tw_case lies.
#define ITEM(array, index) (offsetof(tw_case, array) + (index) * sizeof((tw_case *)0)->array[0])

// The list keeps a copy of the key's field.
static named_field *add(key_list *list, tw_key key) {
    named_field *own = &list->fields[list->keys.count];
    own->field = *key.field;
    own->field.help = key.field->help != NULL ? key.field->help : own->help;
    key.field = &own->field;
    list->keys.keys[list->keys.count++] = key;
    return own;
}

// A key about one tensor. Its name has the tensor's number, unless that is 0.
static named_field *add_numbered(key_list *list, tw_key key, const char *stem, const char *ending) {
    named_field *own = add(list, key);
    snprintf(own->name, sizeof own->name, "%s%.0zu%s", stem, tw_slot_index(key.slot), ending);
    own->field.name = own->name;
    return own;
}

#define SET_HELP(own, ...) snprintf((own)->help, sizeof(own)->help, __VA_ARGS__)

static void add_fields(key_list *list, const tw_field *fields, size_t count, tw_key_group group,
                       size_t base) {
    for (size_t i = 0; i < count; i++) {
        add(list, (tw_key){&fields[i], group, TW_KEY_FIELD, base, TW_NO_SLOT});
    }
}

static size_t base_of(size_t slot) {
    const size_t index = tw_slot_index(slot);
    return tw_slot_is_output(slot) ? ITEM(problem.outputs, index) : ITEM(problem.inputs, index);
}

static bool has_several(uint32_t types) {
    return (types & (types - 1)) != 0;
}

static void add_type_key(key_list *list, const tw_op *op, size_t slot, bool is_subject) {
    const tw_operand *operand = tw_op_operand(op, slot);
    if (!is_subject && (operand->describe != NULL ||
                        !(has_several(operand->types) || has_several(operand->quantized_types)))) {
        return;
    }
    const tw_key key = {&type_field, TW_KEYS_TENSOR, TW_KEY_FIELD, base_of(slot), slot};
    const bool is_output = !is_subject && tw_slot_is_output(slot);
    named_field *own =
        add_numbered(list, key, is_output ? "out" : "type", is_output ? "_type" : "");
    own->field.types = tw_possible_types(op, operand);
    SET_HELP(own, "the element type%s%s", is_subject ? "" : " of ",
             is_subject ? "" : operand->name);
}

static void add_shape_key(key_list *list, const tw_op *op, size_t slot) {
    const tw_operand *operand = tw_op_operand(op, slot);
    const tw_key key = {&shape_field, TW_KEYS_TENSOR, TW_KEY_FIELD, base_of(slot), slot};
    named_field *own = add_numbered(list, key, "shape", "");
    SET_HELP(own, "the axes of %s, outermost first, as in 1x7x9x19: %s", operand->name,
             operand->shape != NULL ? operand->shape : "rank 1 to 6");
    list->keys.shapes[tw_slot_index(slot)] = &list->keys.keys[list->keys.count - 1];
}

static void add_quantization_key(key_list *list, const tw_op *op, size_t slot) {
    const tw_operand *operand = tw_op_operand(op, slot);
    bool may_be_quantized = tw_slot_index(slot) == 0;
    for (tw_type type = 0; operand != NULL && type < TW_TYPE_COUNT; type++) {
        may_be_quantized |=
            tw_type_is_quantized(type) && (tw_possible_types(op, operand) & TW_TYPE(type)) != 0;
    }
    if (may_be_quantized) {
        const bool is_output = tw_slot_is_output(slot);
        const bool is_weights = operand != NULL && operand->role == TW_ROLE_WEIGHTS;
        const tw_key key = {&quantization_field, TW_KEYS_TENSOR, TW_KEY_QUANTIZATION, 0, slot};
        named_field *own = add_numbered(list, key, is_output ? "out" : "in", "_q");
        SET_HELP(own, "SCALE,ZERO_POINT%s",
                 is_output    ? "; the default is in_q"
                 : is_weights ? "; for weights also S0:S1:...,0"
                              : "");
    }
}

static void add_tensor_keys(key_list *list, const tw_op *op) {
    const size_t subject = tw_op_has_inputs(op) ? 0 : tw_output_slot(0);
    add_type_key(list, op, subject, true);
    add_shape_key(list, op, subject);
    for (size_t place = 0; place < TW_SLOT_COUNT; place++) {
        const size_t slot = tw_slot_at(place);
        if (slot != subject && tw_op_operand(op, slot) != NULL) {
            add_type_key(list, op, slot, false);
            if (!tw_slot_is_output(slot) && tw_has_own_shape(op, place)) {
                add_shape_key(list, op, slot);
            }
        }
        add_quantization_key(list, op, slot);
    }
}

static void add_presence_keys(key_list *list, const tw_op *op) {
    for (size_t i = 0; i < TW_INPUT_LIMIT && tw_op_input(op, i) != NULL; i++) {
        const tw_operand *operand = tw_op_input(op, i);
        if (operand->optional) {
            const tw_field flag = {.name = operand->name, .kind = TW_FIELD_FLAG};
            named_field *own =
                add(list, (tw_key){&flag, TW_KEYS_OP, TW_KEY_FIELD, ITEM(present, i), TW_NO_SLOT});
            SET_HELP(own, "adds input %zu%s%s", i, operand->shape != NULL ? ", with the axes " : "",
                     operand->shape != NULL ? operand->shape : "");
        }
    }
}

static void add_placement_keys(key_list *list, const tw_op *op) {
    const size_t placement = offsetof(tw_case, placement);
    for (size_t place = 0; place < TW_SLOT_COUNT; place++) {
        const size_t slot = tw_slot_at(place);
        if (tw_op_operand(op, slot) == NULL) {
            continue;
        }
        const bool is_output = tw_slot_is_output(slot);
        const tw_key gap = {&gap_field, TW_KEYS_PLACEMENT, TW_KEY_FIELD, ITEM(gaps, slot), slot};
        named_field *own =
            add_numbered(list, gap, is_output ? "out" : "gap", is_output ? "_gap" : "");
        SET_HELP(own, "unused elements after each step along each axis of %s %zu",
                 is_output ? "output" : "input", tw_slot_index(slot));
        add(list,
            (tw_key){&tw_placement_fields[slot], TW_KEYS_PLACEMENT, TW_KEY_FIELD, placement, slot});
    }
    add_fields(list, tw_placement_fields + TW_SLOT_COUNT, tw_placement_field_count - TW_SLOT_COUNT,
               TW_KEYS_PLACEMENT, placement);
    add_fields(list, &invalid_field, 1, TW_KEYS_PLACEMENT, offsetof(tw_case, invalid));
}

static void add_data_keys(key_list *list, const tw_op *op) {
    add(list, (tw_key){&seed_field, TW_KEYS_DATA, TW_KEY_SEED, 0, TW_NO_SLOT});
    for (size_t i = 0; i < TW_INPUT_LIMIT && tw_op_input(op, i) != NULL; i++) {
        const size_t slot = tw_input_slot(i);
        const tw_field pattern = {.choices = tw_pattern_names};
        const tw_field values = {0};
        named_field *own = add_numbered(
            list, (tw_key){&pattern, TW_KEYS_DATA, TW_KEY_FIELD, ITEM(patterns, i), slot}, "data",
            "");
        SET_HELP(own, "the pattern of input %zu, %s", i, tw_op_input(op, i)->name);
        own = add_numbered(list, (tw_key){&values, TW_KEYS_DATA, TW_KEY_VALUES, 0, slot}, "in", "");
        SET_HELP(own, "the stored values of input %zu; V*N repeats one", i);
    }
}

const tw_keys *tw_make_keys(const tw_op *op) {
    key_list *list = tw_allocate(1, sizeof *list);
    add_tensor_keys(list, op);
    add_fields(list, op->fields, op->field_count, TW_KEYS_OP, offsetof(tw_case, problem.params));
    add_presence_keys(list, op);
    add_placement_keys(list, op);
    add_fields(list, tw_contract_fields, tw_contract_field_count, TW_KEYS_CONTRACT,
               offsetof(tw_case, contract));
    add_data_keys(list, op);
    return &list->keys;
}

void tw_keys_free(const tw_keys *keys) {
    free((void *)keys);
}
