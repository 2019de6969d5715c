// Copies of float32 that rely on one limit each. Each is listed twice: with the limit declared, and
// as NAME_undeclared.
#include <string.h>
#include <twincheck/runner.h>

typedef struct habit {
    size_t tile;       // it starts at the tile that holds the window's first column
    bool whole_rows;   // it ignores the window's columns
    bool dense_rows;   // it ignores the innermost stride
    bool dense;        // it ignores all strides
    bool one_stride;   // it counts rows through all outer axes
    size_t alignment;  // it drops the low bits of its pointers
    size_t multiple;   // it leaves out the columns past a multiple of this
    bool is_declared;  // in the plan
    bool loses_a_part; // a fault: it leaves out column 24 in a window that starts past column 0
} habit;

static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    const habit *own = plan->kernel->user;
    plan->scratch_size = plan->packed_size = 20;
    if (own->is_declared) {
        plan->tile[plan->window.rank - 1] = own->whole_rows ? TW_WHOLE_AXIS : own->tile;
    }
    return tw_ok();
}

static size_t misalignment(const habit *own, const void *pointer) {
    return own->alignment > 0 ? (uintptr_t)pointer % own->alignment : 0;
}

static size_t offset_of(const habit *own, const tw_tensor *tensor, const size_t at[]) {
    const uint32_t last = tensor->rank - 1;
    size_t offset = 0;
    size_t row = 0;
    for (uint32_t axis = 0; axis < last; axis++) {
        offset += at[axis] * tensor->strides[axis];
        row = row * tensor->shape[axis] + at[axis];
    }
    offset = own->one_stride && last > 0 ? row * tensor->strides[last - 1] : offset;
    offset = own->dense ? row * tensor->shape[last] * sizeof(float) : offset;
    offset -= own->alignment > 0 ? offset % own->alignment : 0;
    return offset + at[last] * (own->dense_rows ? sizeof(float) : tensor->strides[last]);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const habit *own = plan->kernel->user;
    if (misalignment(own, buffers->packed) + misalignment(own, buffers->scratch) > 0) {
        return;
    }
    const char *in = (const char *)buffers->inputs[0] - misalignment(own, buffers->inputs[0]);
    char *out = (char *)buffers->outputs[0] - misalignment(own, buffers->outputs[0]);
    const uint32_t last = window->rank - 1;
    tw_window box = *window;
    box.begin[last] = own->whole_rows ? 0 : box.begin[last];
    box.end[last] = own->whole_rows ? plan->window.end[last] : box.end[last];
    box.begin[last] -= own->tile > 0 ? box.begin[last] % own->tile : 0;
    const size_t columns = plan->window.end[last];
    const size_t reached = columns - (own->multiple > 0 ? columns % own->multiple : 0);
    size_t at[TW_MAX_RANK];
    memcpy(at, box.begin, sizeof at);
    for (uint32_t axis = window->rank; axis > 0;) {
        if (at[last] < reached && !(own->loses_a_part && box.begin[last] > 0 && at[last] == 24)) {
            memcpy(out + offset_of(own, &plan->problem.outputs[0], at),
                   in + offset_of(own, &plan->problem.inputs[0], at), sizeof(float));
        }
        for (axis = window->rank; axis > 0 && ++at[axis - 1] == box.end[axis - 1]; axis--) {
            at[axis - 1] = box.begin[axis - 1];
        }
    }
}

#define ENTRY(...)                                                                                 \
    &(const tw_kernel) {                                                                           \
        .op = &tw_op_copy, .types = TW_TYPE(TW_F32), .configure = configure, .run = run,           \
        __VA_ARGS__                                                                                \
    }
#define HABIT(...)                                                                                 \
    &(const habit) {                                                                               \
        __VA_ARGS__                                                                                \
    }

static const tw_kernel *const kernels[] = {
    ENTRY(.name = "tile", .user = HABIT(.tile = 6, .is_declared = true)),
    ENTRY(.name = "tile_undeclared", .user = HABIT(.tile = 6)),
    ENTRY(.name = "whole_rows", .user = HABIT(.whole_rows = true, .is_declared = true)),
    ENTRY(.name = "whole_rows_undeclared", .user = HABIT(.whole_rows = true)),
    ENTRY(.name = "dense_rows", .user = HABIT(.dense_rows = true), .limits = TW_DENSE_ROWS_ONLY),
    ENTRY(.name = "dense_rows_undeclared", .user = HABIT(.dense_rows = true)),
    ENTRY(.name = "matrix", .user = HABIT(.dense_rows = true, .one_stride = true),
          .limits = TW_ROW_GAPS_ONLY),
    ENTRY(.name = "matrix_undeclared", .user = HABIT(.dense_rows = true, .one_stride = true),
          .limits = TW_DENSE_ROWS_ONLY),
    ENTRY(.name = "aligned", .user = HABIT(.alignment = 128), .where = "rank<=2 shape[-1]%32=0",
          .alignment = 128),
    ENTRY(.name = "aligned_undeclared", .user = HABIT(.alignment = 128),
          .where = "rank<=2 shape[-1]%32=0", .alignment = 64),
    ENTRY(.name = "multiple", .user = HABIT(.multiple = 7), .where = "shape[-1]%7=0"),
    ENTRY(.name = "multiple_undeclared", .user = HABIT(.multiple = 7)),
    ENTRY(.name = "faulty", .user = HABIT(.tile = 6, .is_declared = true, .loses_a_part = true),
          .where = "shape[-1]%21=0"),
    ENTRY(.name = "ignores_gaps", .user = HABIT(.dense = true), .limits = TW_ROW_GAPS_ONLY),
};

int main(int argc, char **argv) {
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
