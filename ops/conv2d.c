#include <twincheck/fields.h>

static const tw_field fields[] = {
    {.name = "layout",
     .help = "the order of the axes",
     .offset = offsetof(tw_conv2d_params, layout),
     .choices = (const char *const[]){"nhwc", NULL}},
    {.name = "groups",
     .help = "how many independent convolutions share the channels",
     .kind = TW_FIELD_SIZE,
     .offset = offsetof(tw_conv2d_params, groups),
     .min = 1,
     .max = TW_MAX_GEOMETRY},
    {TW_STRIDE_FIELD(tw_conv2d_params)},
    {TW_DILATION_FIELD(tw_conv2d_params)},
    {TW_PAD_FIELD(tw_conv2d_params)},
    {TW_CLAMP_FIELD(tw_conv2d_params)},
};

tw_slide tw_conv2d_slide(const tw_problem *problem, size_t direction) {
    const tw_conv2d_params *params = &problem->params.conv2d;
    return (tw_slide){
        .size = problem->inputs[0].shape[1 + direction],
        .window = problem->inputs[1].shape[1 + direction],
        .stride = params->stride[direction],
        .dilation = params->dilation[direction],
        .pad_before = params->pad[2 * direction],
        .pad_after = params->pad[2 * direction + 1],
    };
}

static tw_status infer(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_conv2d_params *params = &problem->params.conv2d;
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const tw_slide slide = tw_conv2d_slide(problem, direction);
        const tw_status status =
            tw_slide_positions(&slide, TW_ROUND_FLOOR, &outputs[0].shape[1 + direction]);
        if (tw_failed(status)) {
            return status;
        }
    }
    outputs[0].shape[3] = problem->inputs[1].shape[0];
    return tw_check_clamp(params->clamp);
}

const tw_op tw_op_conv2d = {
    .name = "conv2d",
    .summary = "convolution: dense, grouped or depthwise",
    .types = TW_REALS_AND_BF16,
    .operands = TW_WEIGHTED,
    .fields = fields,
    .field_count = TW_COUNT(fields),
    .defaults =
        &(const tw_params){
            .conv2d = {.groups = 1, .stride = {1, 1}, .dilation = {1, 1}, TW_NO_CLAMP}},
    .infer = infer,
    .inputs = {{.name = "input", .shape = "N, H, W, groups*C"},
               {TW_WEIGHTS("groups*O, KH, KW, C")},
               {TW_BIAS("groups*O")}},
};
