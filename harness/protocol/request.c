#include "request.h"

#include <string.h>

typedef struct wire_action {
    uint32_t action, unused;
    double timeout;
    uint64_t seed;
} wire_action;

typedef struct wire_tensor {
    uint32_t type, rank;
    float scale;
    int32_t zero_point;
    uint64_t shape[6], strides[6];
} wire_tensor;

static void put_tensor(tw_bytes *out, size_t slot, const tw_tensor *tensor) {
    const tw_quantization *quantization = &tensor->quantization;
    wire_tensor wire = {.type = tensor->type,
                        .rank = tensor->rank,
                        .scale = quantization->scale,
                        .zero_point = quantization->zero_point};
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        wire.shape[axis] = tensor->shape[axis];
        wire.strides[axis] = tensor->strides[axis];
    }
    tw_put_record(out, TW_TAG_TENSOR, slot, &wire, sizeof wire);
    if (quantization->channel_scales != NULL) {
        tw_put_record(out, TW_TAG_CHANNEL_SCALES, slot, quantization->channel_scales,
                      tensor->shape[0] * sizeof(float));
    }
}

static bool carries_data(const tw_request *request) {
    return request->action != TW_ACTION_VALIDATE && request->action != TW_ACTION_PROBE;
}

void tw_put_request(tw_bytes *out, const tw_request *request) {
    const tw_problem *problem = &request->problem;
    const tw_op *op = problem->op;
    const wire_action action = {request->action, 0, request->timeout, request->seed};
    const size_t frame = tw_begin_frame(out, TW_FRAME_REQUEST);
    tw_put_record(out, TW_TAG_KERNELS, 0, request->kernels,
                  request->kernel_count * sizeof *request->kernels);
    tw_put_record(out, TW_TAG_ACTION, 0, &action, sizeof action);
    tw_put_string(out, TW_TAG_OP, op->name);
    tw_put_fields(out, TW_TAG_PARAMETER, op->fields, op->field_count, &problem->params,
                  tw_op_defaults(op));
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const tw_tensor *tensor = tw_problem_tensor(problem, slot);
        if (tensor->rank == 0) {
            continue;
        }
        put_tensor(out, slot, tensor);
        if (!tw_slot_is_output(slot) && carries_data(request)) {
            tw_put_record(out, TW_TAG_DATA, slot, request->inputs[tw_slot_index(slot)],
                          tw_dense_size(tensor));
        }
    }
    tw_put_fields(out, TW_TAG_PLACEMENT, tw_placement_fields, tw_placement_field_count,
                  &request->placement, NULL);
    if (request->overrides_slack) {
        const uint64_t slack = request->slack;
        tw_put_record(out, TW_TAG_SLACK, 0, &slack, sizeof slack);
    }
    tw_end_frame(out, frame);
}

static tw_status known_if(bool known, const char *reason) {
    return known ? tw_ok() : tw_decline(reason);
}

static tw_status whole_if(bool whole) {
    return whole ? tw_ok() : tw_invalid("a damaged request");
}

static tw_status read_action(const tw_record *record, tw_request *request) {
    wire_action wire;
    if (!tw_record_struct(record, &wire, sizeof wire)) {
        return whole_if(false);
    }
    request->action = wire.action;
    request->timeout = wire.timeout;
    request->seed = wire.seed;
    return known_if(wire.action < TW_ACTION_COUNT, "the runner does not know this action");
}

static tw_status read_op(const tw_record *record, const tw_op *const ops[], tw_request *request) {
    const char *name = tw_record_string(record);
    if (name == NULL || request->problem.op != NULL) {
        return whole_if(false);
    }
    while (*ops != NULL && strcmp((*ops)->name, name) != 0) {
        ops++;
    }
    const tw_op *op = *ops;
    if (op != NULL) {
        request->problem = tw_new_problem(op);
    }
    return known_if(op != NULL, "the runner does not know this op");
}

static tw_status read_tensor(const tw_record *record, tw_tensor *tensor) {
    wire_tensor wire;
    if (tensor->rank != 0 || !tw_record_struct(record, &wire, sizeof wire)) {
        return whole_if(false);
    }
    if (wire.type >= TW_TYPE_COUNT || wire.rank > TW_MAX_RANK) {
        return tw_decline("the runner does not know this type or rank");
    }
    *tensor = (tw_tensor){
        .type = wire.type, .rank = wire.rank, .quantization = {wire.scale, wire.zero_point, NULL}};
    for (uint32_t axis = 0; axis < wire.rank; axis++) {
        tensor->shape[axis] = (size_t)wire.shape[axis];
        tensor->strides[axis] = (size_t)wire.strides[axis];
        if (tensor->shape[axis] != wire.shape[axis] ||
            tensor->strides[axis] != wire.strides[axis]) {
            return tw_decline("a size or a stride does not fit the runner's address space");
        }
    }
    return tw_ok();
}

static tw_status read_tensor_record(const tw_record *record, tw_request *request) {
    const tw_span payload = record->payload;
    if (record->index >= TW_SLOT_COUNT) {
        return tw_decline("the runner does not know so many tensors");
    }
    tw_tensor *tensor = tw_problem_edit_tensor(&request->problem, record->index);
    if (record->tag == TW_TAG_TENSOR) {
        return read_tensor(record, tensor);
    }
    if (record->tag == TW_TAG_CHANNEL_SCALES) {
        tensor->quantization.channel_scales = (const void *)payload.data;
        return whole_if(payload.length / sizeof(float) == tensor->shape[0]);
    }
    if (tw_slot_is_output(record->index) || tensor->rank == 0) {
        return whole_if(false);
    }
    request->inputs[tw_slot_index(record->index)] = payload.data;
    return whole_if(payload.length / tw_type_size(tensor->type) == tw_tensor_count(tensor));
}

static tw_status read_record(const tw_record *record, const tw_op *const ops[],
                             tw_request *request) {
    static const char unknown[] = "the runner does not know a key or value of this case";
    const tw_op *op = request->problem.op;
    uint64_t slack = 0;
    switch (record->tag) {
    case TW_TAG_ACTION:
        return read_action(record, request);
    case TW_TAG_OP:
        return read_op(record, ops, request);
    case TW_TAG_PARAMETER:
        return known_if(op != NULL && tw_record_field(record, op->fields, op->field_count,
                                                      &request->problem.params),
                        unknown);
    case TW_TAG_TENSOR:
    case TW_TAG_CHANNEL_SCALES:
    case TW_TAG_DATA:
        return op != NULL ? read_tensor_record(record, request) : whole_if(false);
    case TW_TAG_PLACEMENT:
        return known_if(tw_record_field(record, tw_placement_fields, tw_placement_field_count,
                                        &request->placement),
                        unknown);
    case TW_TAG_SLACK:
        request->overrides_slack = tw_record_struct(record, &slack, sizeof slack);
        request->slack = (size_t)slack;
        return whole_if(request->overrides_slack && request->slack == slack);
    default:
        return tw_decline(unknown);
    }
}

static bool has_its_data(const tw_request *request) {
    bool complete = true;
    for (size_t i = 0; carries_data(request) && i < TW_INPUT_LIMIT; i++) {
        complete = complete && (request->problem.inputs[i].rank == 0 || request->inputs[i] != NULL);
    }
    return complete;
}

tw_status tw_read_request(tw_span records, const tw_op *const ops[], tw_request *request) {
    memset(request, 0, sizeof *request);
    tw_record record;
    if (!tw_take_record(&records, &record) || record.tag != TW_TAG_KERNELS) {
        return whole_if(false);
    }
    request->kernels = (const void *)record.payload.data;
    request->kernel_count = record.payload.length / sizeof *request->kernels;
    while (tw_take_record(&records, &record)) {
        const tw_status status = read_record(&record, ops, request);
        if (tw_failed(status)) {
            return status;
        }
    }
    return whole_if(records.length == 0 && request->problem.op != NULL && has_its_data(request));
}
