#include "description.h"

#include <twincheck/problem.h>

static void add(tw_bytes *part, const void *bytes, size_t length) {
    memcpy(tw_bytes_reserve(part, length), bytes, length);
    part->length += length;
}

static void add_text(tw_bytes *part, const char *text) {
    add(part, text != NULL ? text : "", text != NULL ? strlen(text) + 1 : 1);
}

static void begin(tw_bytes *part, const char *kind, const char *name) {
    part->length = 0;
    add_text(part, kind);
    add_text(part, name);
}

// Offsets are left out: fields travel by name.
static void describe_field(tw_bytes *part, const tw_op *op, const tw_field *field) {
    const tw_value usual =
        tw_op_defaults(op) != NULL ? tw_field_get(field, tw_op_defaults(op)) : (tw_value){0};
    const double numbers[] = {
        field->kind,        tw_field_capacity(field), field->is_list, field->types,
        (double)field->min, (double)field->max,       field->least,   field->most};
    begin(part, "the parameter ", field->name);
    add(part, numbers, sizeof numbers);
    add(part, usual.items, sizeof usual.items);
    for (size_t i = 0; field->choices != NULL && field->types == 0 && field->choices[i] != NULL;
         i++) {
        add_text(part, field->choices[i]);
    }
}

static void describe_operand(tw_bytes *part, const tw_operand *operand, size_t slot) {
    const uint32_t numbers[] = {(uint32_t)slot, operand->types,    operand->quantized_types,
                                operand->role,  operand->optional, operand->describe != NULL};
    begin(part, tw_slot_is_output(slot) ? "the output " : "the input ", operand->name);
    add(part, numbers, sizeof numbers);
    add_text(part, operand->shape);
    add_text(part, operand->when);
    add_text(part, operand->range);
}

void tw_put_description(tw_bytes *out, const tw_op *op) {
    if (tw_op_find(op->name) == op) {
        return;
    }
    tw_bytes part = {0};
    const uint32_t numbers[] = {op->types, op->moves_bits, op->in_place};
    begin(&part, "its ", "types, moves_bits or in_place");
    add(&part, numbers, sizeof numbers);
    tw_put_record(out, TW_TAG_OP_PART, 0, part.data, part.length);
    for (size_t i = 0; i < op->field_count; i++) {
        describe_field(&part, op, &op->fields[i]);
        tw_put_record(out, TW_TAG_OP_PART, 0, part.data, part.length);
    }
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        if (tw_op_operand(op, slot) != NULL) {
            describe_operand(&part, tw_op_operand(op, slot), slot);
            tw_put_record(out, TW_TAG_OP_PART, 0, part.data, part.length);
        }
    }
    tw_bytes_free(&part);
}
