#include <twincheck/fields.h>

#include <string.h>

static tw_status check_value(double value, tw_type type) {
    if (!tw_type_is_real(type) &&
        !(value >= tw_type_min(type) && value <= tw_type_max(type) && value == (int32_t)value)) {
        return tw_invalid("value must be a whole number that fits the type");
    }
    return tw_ok();
}

const tw_op tw_op_copy = {
    .name = "copy",
    .summary = "copies between tensors of any strides",
    .types = TW_ALL_AND_BF16,
    .moves_bits = true,
    .in_place = true,
};

static const tw_field pad_fields[] = {
    {.name = "pads",
     .help = "BEFORE0,AFTER0,BEFORE1,AFTER1,...",
     .kind = TW_FIELD_SIZE,
     .offset = offsetof(tw_pad_params, pads),
     .items = 2 * TW_MAX_RANK,
     .is_list = true,
     .length_offset = offsetof(tw_pad_params, count),
     .max = TW_MAX_SIZE,
     .required = true},
    {.name = "value",
     .help = "the real number to pad with",
     .kind = TW_FIELD_DOUBLE,
     .offset = offsetof(tw_pad_params, value)},
};

static tw_status infer_pad(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_pad_params *params = &problem->params.pad;
    if (params->count != 2 * outputs[0].rank) {
        return tw_invalid("pads needs two numbers per axis");
    }
    for (size_t axis = 0; axis < outputs[0].rank; axis++) {
        size_t *size = &outputs[0].shape[axis];
        const uint64_t added = (uint64_t)params->pads[2 * axis] + params->pads[2 * axis + 1];
        if (__builtin_add_overflow(*size, added, size)) {
            return tw_invalid("a padded axis is larger than the address space");
        }
    }
    return check_value(params->value, outputs[0].type);
}

const tw_op tw_op_pad = {
    .name = "pad",
    .summary = "copies, with constant padding on any axis",
    .types = TW_ALL_AND_BF16,
    .moves_bits = true,
    .fields = pad_fields,
    .field_count = TW_COUNT(pad_fields),
    .infer = infer_pad,
};

static const tw_field fill_fields[] = {
    {.name = "value",
     .help = "the real number to fill with",
     .kind = TW_FIELD_DOUBLE,
     .offset = offsetof(tw_fill_params, value),
     .required = true},
};

static tw_status infer_fill(const tw_problem *problem, tw_tensor outputs[]) {
    return check_value(problem->params.fill.value, outputs[0].type);
}

const tw_op tw_op_fill = {
    .name = "fill",
    .summary = "sets every element to one value",
    .types = TW_ALL_AND_BF16,
    .operands = TW_NO_INPUT,
    .fields = fill_fields,
    .field_count = TW_COUNT(fill_fields),
    .infer = infer_fill,
    .outputs = {{.name = "output"}},
};

static const tw_field permute_fields[] = {
    {.name = "perm",
     .help = "the input axis behind each output axis, as in numpy.transpose",
     .kind = TW_FIELD_SIZE,
     .offset = offsetof(tw_permute_params, perm),
     .items = TW_MAX_RANK,
     .is_list = true,
     .length_offset = offsetof(tw_permute_params, rank),
     .max = TW_MAX_RANK - 1,
     .required = true},
};

static tw_status infer_permute(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_permute_params *params = &problem->params.permute;
    const tw_tensor *input = &problem->inputs[0];
    uint32_t seen = 0;
    for (uint32_t axis = 0; axis < params->rank; axis++) {
        seen |= 1U << params->perm[axis];
        outputs[0].shape[axis] = input->shape[params->perm[axis]];
    }
    if (params->rank != input->rank || seen != (1U << input->rank) - 1) {
        return tw_invalid("perm must name each axis once");
    }
    return tw_ok();
}

const tw_op tw_op_permute = {
    .name = "permute",
    .summary = "reorders the axes",
    .types = TW_ALL_AND_BF16,
    .moves_bits = true,
    .fields = permute_fields,
    .field_count = TW_COUNT(permute_fields),
    .infer = infer_permute,
};

static const tw_field reshape_fields[] = {
    {.name = "to",
     .help = "the output's shape",
     .kind = TW_FIELD_SIZE,
     .offset = offsetof(tw_reshape_params, to),
     .items = TW_MAX_RANK,
     .is_list = true,
     .length_offset = offsetof(tw_reshape_params, rank),
     .separator = 'x',
     .max = TW_MAX_SIZE,
     .required = true},
};

static tw_status infer_reshape(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_reshape_params *params = &problem->params.reshape;
    outputs[0].rank = params->rank;
    memcpy(outputs[0].shape, params->to, sizeof params->to);
    if (params->rank == 0 || tw_tensor_count(&outputs[0]) != tw_tensor_count(&problem->inputs[0])) {
        return tw_invalid("to must have as many elements as shape");
    }
    return tw_ok();
}

const tw_op tw_op_reshape = {
    .name = "reshape",
    .summary = "copies into another shape with the same elements in the same order",
    .types = TW_ALL_AND_BF16,
    .moves_bits = true,
    .fields = reshape_fields,
    .field_count = TW_COUNT(reshape_fields),
    .infer = infer_reshape,
};
