#include "operator.h"

size_t tw_xnn_workspace_size(const tw_xnn_workspace *workspace) {
    if (workspace->size > 0 && workspace->alignment > TW_ALIGNMENT) {
        tw_adapter_abort("XNNPACK wants a workspace with more than TW_ALIGNMENT");
    }
    return workspace->size > 0 ? workspace->size + XNN_EXTRA_BYTES : 0;
}

tw_status tw_xnn_configured(tw_xnn_operator *op, enum xnn_status status) {
    if (status != xnn_status_success) {
        tw_xnn_release(op);
    }
    return tw_xnn_created(status);
}

enum xnn_datatype tw_xnn_datatype(const tw_tensor *tensor) {
    static const enum xnn_datatype datatypes[TW_TYPE_COUNT] = {[TW_F32] = xnn_datatype_fp32,
                                                               [TW_F16] = xnn_datatype_fp16,
                                                               [TW_BF16] = xnn_datatype_bf16,
                                                               [TW_QU8] = xnn_datatype_quint8,
                                                               [TW_QS8] = xnn_datatype_qint8};
    return datatypes[tensor->type];
}

size_t tw_xnn_row_stride(const tw_tensor *tensor) {
    for (size_t axis = tensor->rank - 1; axis-- > 0;) {
        if (tensor->shape[axis] > 1) {
            return tensor->strides[axis] / tw_type_size(tensor->type);
        }
    }
    return tensor->shape[tensor->rank - 1];
}

void tw_xnn_run_plain(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_xnn_operator *op = tw_plan_state(plan);
    tw_xnn_run(op->handle, op->setup.rows(op->handle, buffers->inputs[0], buffers->outputs[0]));
}
