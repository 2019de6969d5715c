#include <twincheck/fields.h>

const tw_operand *tw_op_operand(const tw_op *op, size_t slot) {
    static const tw_operand output = {.name = "output"};
    static const tw_operand examples[][TW_MAX_INPUTS] = {
        [TW_ONE_INPUT] = {{.name = "input"}},
        [TW_TWO_INPUTS] = {{.name = "left"}, {.name = "right"}},
        [TW_WEIGHTED] = {{.name = "input"}, {TW_WEIGHTS("N, ...")}, {TW_BIAS("N")}},
    };
    const size_t index = tw_slot_index(slot);
    const tw_operand *operand = &op->inputs[index];
    if (tw_slot_is_output(slot)) {
        operand = index == 0 && op->outputs[0].name == NULL ? &output : &op->outputs[index];
    } else if (index < TW_MAX_INPUTS && op->inputs[0].name == NULL && tw_op_has_inputs(op)) {
        operand = &examples[op->operands][index];
    }
    return operand->name != NULL ? operand : NULL;
}

tw_value tw_default_value(const tw_op *op, const tw_field *field) {
    static const tw_params zeros = {.room = {0}};
    return tw_field_get(field, tw_op_defaults(op) != NULL ? tw_op_defaults(op) : &zeros);
}
