#include <string.h>
#include <twincheck/fields.h>

#define AT(member) offsetof(tw_pool2d_params, member)

static const tw_field fields[] = {
    {.name = "mode",
     .help = "how the taps of a window combine",
     .offset = AT(mode),
     .required = true,
     .choices = (const char *const[]){"max", "avg", "l2", NULL}},
    {.name = "layout",
     .help = "the order of the axes",
     .offset = AT(layout),
     .required = true,
     .choices = (const char *const[]){"nhwc", "nchw", NULL}},
    {TW_PAIR_FIELD(tw_pool2d_params, window), .help = "HxW, or global", .zero = "global",
     .required = true},
    {TW_STRIDE_FIELD(tw_pool2d_params)},
    {TW_DILATION_FIELD(tw_pool2d_params)},
    {TW_PAD_FIELD(tw_pool2d_params)},
    {.name = "count",
     .help = "whether the divisor counts padding",
     .offset = AT(count),
     .choices = (const char *const[]){"exclude", "include", NULL}},
    {.name = "round",
     .help = "how the output size rounds",
     .offset = AT(round),
     .choices = (const char *const[]){"floor", "ceil", "ceil_inside", NULL}},
    {.name = "init",
     .help = "a maximum starts at -inf, or at the lowest finite value",
     .offset = AT(init),
     .choices = (const char *const[]){"inf", "lowest", NULL}},
    {.name = "nan",
     .help = "what a maximum does with NaN",
     .offset = AT(nan),
     .choices = (const char *const[]){"propagate", "ignore", NULL}},
    {.name = "empty",
     .help = "the maximum of a window that lies wholly in padding",
     .offset = AT(empty),
     .choices = (const char *const[]){"init", "zero", NULL}},
    {.name = "indices",
     .help = "adds an output with the position of each maximum",
     .kind = TW_FIELD_FLAG,
     .offset = AT(indices)},
    {TW_CLAMP_FIELD(tw_pool2d_params)},
};

static size_t spatial_axis(const tw_pool2d_params *params, size_t direction) {
    return (params->layout == TW_NHWC ? 1 : 2) + direction;
}

tw_slide tw_pool2d_slide(const tw_problem *problem, size_t direction) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const size_t size = problem->inputs[0].shape[spatial_axis(params, direction)];
    return (tw_slide){
        .size = size,
        .window = params->window[direction] > 0 ? params->window[direction] : size,
        .stride = params->stride[direction],
        .dilation = params->dilation[direction],
        .pad_before = params->pad[2 * direction],
        .pad_after = params->pad[2 * direction + 1],
    };
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    if (problem->inputs[0].rank != 4) {
        return tw_invalid("pool2d needs a shape of rank 4");
    }
    size_t plane = 1;
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const tw_slide slide = tw_pool2d_slide(problem, direction);
        size_t *positions = &outputs[0].shape[spatial_axis(params, direction)];
        const tw_status status = tw_slide_positions(&slide, params->round, positions);
        if (tw_failed(status)) {
            return status;
        }
        plane = slide.size > INT32_MAX / plane ? SIZE_MAX : plane * slide.size;
    }
    if (params->indices) {
        if (params->mode != TW_POOL_MAX) {
            return tw_invalid("indices=yes needs mode=max");
        }
        if (plane > INT32_MAX) {
            return tw_invalid("the indices of so large a plane do not fit s32");
        }
        memcpy(outputs[1].shape, outputs[0].shape, sizeof outputs[1].shape);
    }
    return tw_check_clamp(params->clamp);
}

const tw_op tw_op_pool2d = {
    .name = "pool2d",
    .summary = "maximum, average or L2 pooling",
    .types = TW_REALS_AND_BF16,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults = &(const tw_params){.pool2d = {.stride = {1, 1}, .dilation = {1, 1}, TW_NO_CLAMP}},
    .infer = infer,
    .inputs = {{.name = "input"}},
    .outputs = {{.name = "output"},
                {.name = "indices", .types = TW_TYPE(TW_S32), .when = "indices"}},
};
