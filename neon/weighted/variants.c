// The variants: a path through the layer, paired with a method. Each problem has one path.
#include "paths.h"
#include "weighted.h"

typedef enum path { POINTWISE, DEPTHWISE_3X3, DEPTHWISE, GENERAL } path;

static path choose_path(const tw_problem *problem) {
    if (tw_depthwise_takes(problem)) {
        return tw_depthwise_is_3x3(problem) ? DEPTHWISE_3X3 : DEPTHWISE;
    }
    const size_t *weights = problem->inputs[1].shape;
    const size_t *pad = problem->params.conv2d.pad;
    const size_t padding = pad[TW_TOP] + pad[TW_BOTTOM] + pad[TW_LEFT] + pad[TW_RIGHT];
    const size_t *stride = problem->params.conv2d.stride;
    const bool skips = stride[TW_Y] > 1 || stride[TW_X] > 1;
    return weights[1] == 1 && weights[2] == 1 && padding == 0 && !skips ? POINTWISE : GENERAL;
}

static tw_status require(const tw_problem *problem, path wanted) {
    static const char *const reasons[] = {
        [POINTWISE] = "this is for a pointwise variant",
        [DEPTHWISE_3X3] = "this is for the 3x3 depthwise variant",
        [DEPTHWISE] = "this is for the general depthwise variant",
        [GENERAL] = "this is for a general variant",
    };
    const path chosen = choose_path(problem);
    return chosen == wanted ? tw_ok() : tw_decline(reasons[chosen]);
}

static tw_status validate_pointwise(const tw_problem *problem) {
    return require(problem, POINTWISE);
}

static tw_status validate_depthwise_3x3(const tw_problem *problem) {
    return require(problem, DEPTHWISE_3X3);
}

static tw_status validate_depthwise(const tw_problem *problem) {
    return require(problem, DEPTHWISE);
}

static tw_status validate_general(const tw_problem *problem) {
    return require(problem, GENERAL);
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_method *method = plan->kernel->user;
    return plan->kernel->run == tw_depthwise_run ? tw_depthwise_configure(plan, state, method)
                                                 : tw_matrix_configure(plan, state, method);
}

#define LAYER                                                                                      \
    .contract.ties = TW_TIES_EVEN, .state_size = sizeof(tw_layer), .configure = configure,         \
    .prepare = tw_layer_pack

#define CONV2D(check, path) LAYER, .op = &tw_op_conv2d, .validate = (check), .run = (path)

#define FULLY_CONNECTED LAYER, .op = &tw_op_fully_connected, .run = tw_pointwise_run
#define CONV_POINTWISE CONV2D(validate_pointwise, tw_pointwise_run)
#define CONV_DEPTHWISE_3X3 CONV2D(validate_depthwise_3x3, tw_depthwise_run)
#define CONV_DEPTHWISE CONV2D(validate_depthwise, tw_depthwise_run)
#define CONV_GENERAL CONV2D(validate_general, tw_patches_run)

#define QUANTIZED .types = TW_QUANTIZED_TYPES, .user = &tw_method_s16

const tw_kernel tw_fully_connected_quantized = {
    .name = "fully_connected_quantized", FULLY_CONNECTED, QUANTIZED};
const tw_kernel tw_conv2d_pointwise_quantized = {
    .name = "conv2d_pointwise_quantized", CONV_POINTWISE, QUANTIZED};
const tw_kernel tw_conv2d_depthwise_3x3_quantized = {
    .name = "conv2d_depthwise_3x3_quantized", CONV_DEPTHWISE_3X3, QUANTIZED};
const tw_kernel tw_conv2d_depthwise_quantized = {
    .name = "conv2d_depthwise_quantized", CONV_DEPTHWISE, QUANTIZED};
const tw_kernel tw_conv2d_general_quantized = {
    .name = "conv2d_general_quantized", CONV_GENERAL, QUANTIZED};

// The rest have tiles in AArch64 assembly.
#ifdef __aarch64__
// With one row, most of the products of SMMLA or BFMMLA are wasted.
static bool has_one_row(const tw_problem *problem) {
    const tw_tensor *input = &problem->inputs[0];
    return tw_tensor_count(input) == input->shape[input->rank - 1];
}

// So are half of SMMLA's with half a panel, which SDOT can take alone.
static bool is_narrow(const tw_problem *problem) {
    const size_t groups = problem->op == &tw_op_conv2d ? problem->params.conv2d.groups : 1;
    return has_one_row(problem) || problem->inputs[1].shape[0] / groups <= TW_PANEL / 2;
}

#define FLOATS .types = TW_F32_F16_BF16, .user = &tw_method_f32
#define FP16                                                                                       \
    .types = TW_TYPE(TW_F16), .features = TW_CPU_FP16, .contract.math = TW_MATH_F16,               \
    .user = &tw_method_f16_fp16
#define FP16FML                                                                                    \
    .types = TW_TYPE(TW_F16), .features = TW_CPU_FP16 | TW_CPU_FHM, .user = &tw_method_f16_fp16fml
#define BF16 .types = TW_TYPE(TW_BF16), .features = TW_CPU_BF16, .contract.math = TW_MATH_BFDOT
#define BFDOT BF16, .user = &tw_method_bf16_bfdot
#define BFMMLA BF16, .user = &tw_method_bf16_bfmmla, .yields = has_one_row
#define DOTPROD .types = TW_BYTE_TYPES, .features = TW_CPU_DOTPROD, .user = &tw_method_s8_dotprod
#define I8MM                                                                                       \
    .types = TW_BYTE_TYPES, .features = TW_CPU_DOTPROD | TW_CPU_I8MM, .user = &tw_method_s8_i8mm,  \
    .yields = is_narrow

const tw_kernel tw_fully_connected_q8_i8mm = {
    .name = "fully_connected_q8_i8mm", FULLY_CONNECTED, I8MM};
const tw_kernel tw_fully_connected_q8_dotprod = {
    .name = "fully_connected_q8_dotprod", FULLY_CONNECTED, DOTPROD};
const tw_kernel tw_fully_connected_f16_fp16fml = {
    .name = "fully_connected_f16_fp16fml", FULLY_CONNECTED, FP16FML, .also = "out_type=f32"};
const tw_kernel tw_fully_connected_bf16_bfmmla = {
    .name = "fully_connected_bf16_bfmmla", FULLY_CONNECTED, BFMMLA, .also = "out_type=f32"};
const tw_kernel tw_fully_connected_bf16_bfdot = {
    .name = "fully_connected_bf16_bfdot", FULLY_CONNECTED, BFDOT, .also = "out_type=f32"};
const tw_kernel tw_fully_connected_float = {
    .name = "fully_connected_float", FULLY_CONNECTED, FLOATS, .also = "out_type=f32"};
const tw_kernel tw_fully_connected_f16_fp16 = {
    .name = "fully_connected_f16_fp16", FULLY_CONNECTED, FP16};

const tw_kernel tw_conv2d_pointwise_q8_i8mm = {
    .name = "conv2d_pointwise_q8_i8mm", CONV_POINTWISE, I8MM};
const tw_kernel tw_conv2d_pointwise_q8_dotprod = {
    .name = "conv2d_pointwise_q8_dotprod", CONV_POINTWISE, DOTPROD};
const tw_kernel tw_conv2d_pointwise_f16_fp16fml = {
    .name = "conv2d_pointwise_f16_fp16fml", CONV_POINTWISE, FP16FML};
const tw_kernel tw_conv2d_pointwise_bf16_bfmmla = {
    .name = "conv2d_pointwise_bf16_bfmmla", CONV_POINTWISE, BFMMLA};
const tw_kernel tw_conv2d_pointwise_float = {
    .name = "conv2d_pointwise_float", CONV_POINTWISE, FLOATS};
const tw_kernel tw_conv2d_pointwise_f16_fp16 = {
    .name = "conv2d_pointwise_f16_fp16", CONV_POINTWISE, FP16};

const tw_kernel tw_conv2d_depthwise_3x3_q8_dotprod = {
    .name = "conv2d_depthwise_3x3_q8_dotprod", CONV_DEPTHWISE_3X3, DOTPROD};
const tw_kernel tw_conv2d_depthwise_3x3_float = {
    .name = "conv2d_depthwise_3x3_float", CONV_DEPTHWISE_3X3, FLOATS};
const tw_kernel tw_conv2d_depthwise_3x3_f16_fp16 = {
    .name = "conv2d_depthwise_3x3_f16_fp16", CONV_DEPTHWISE_3X3, FP16};

const tw_kernel tw_conv2d_depthwise_q8_dotprod = {
    .name = "conv2d_depthwise_q8_dotprod", CONV_DEPTHWISE, DOTPROD};
const tw_kernel tw_conv2d_depthwise_float = {
    .name = "conv2d_depthwise_float", CONV_DEPTHWISE, FLOATS};
const tw_kernel tw_conv2d_depthwise_f16_fp16 = {
    .name = "conv2d_depthwise_f16_fp16", CONV_DEPTHWISE, FP16};

const tw_kernel tw_conv2d_general_q8_i8mm = {.name = "conv2d_general_q8_i8mm", CONV_GENERAL, I8MM};
const tw_kernel tw_conv2d_general_q8_dotprod = {
    .name = "conv2d_general_q8_dotprod", CONV_GENERAL, DOTPROD};
const tw_kernel tw_conv2d_general_f16_fp16fml = {
    .name = "conv2d_general_f16_fp16fml", CONV_GENERAL, FP16FML};
const tw_kernel tw_conv2d_general_bf16_bfmmla = {
    .name = "conv2d_general_bf16_bfmmla", CONV_GENERAL, BFMMLA};
const tw_kernel tw_conv2d_general_float = {.name = "conv2d_general_float", CONV_GENERAL, FLOATS};
const tw_kernel tw_conv2d_general_f16_fp16 = {
    .name = "conv2d_general_f16_fp16", CONV_GENERAL, FP16};
#endif
