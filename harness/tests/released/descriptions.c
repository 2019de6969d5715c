// Types, tensors, windows, fields and the parameters of each op, as release 0.1.0 declared them.
#include "expect.h"

#include <math.h>
#include <string.h>
#include <twincheck/kernel.h>

static void types_and_features_keep_their_numbers(void) {
    static const struct {
        tw_type type;
        const char *name;
        size_t size;
        int32_t min, max;
    } types[] = {
        {TW_F32, "f32", 4, 0, 0},
        {TW_F16, "f16", 2, 0, 0},
        {TW_QU8, "qu8", 1, 0, 255},
        {TW_QS8, "qs8", 1, -128, 127},
        {TW_QS16, "qs16", 2, -32768, 32767},
        {TW_S32, "s32", 4, INT32_MIN, INT32_MAX},
    };
    for (size_t i = 0; i < TW_COUNT(types); i++) {
        const tw_type type = types[i].type;
        EXPECT(type == i && TW_TYPE(type) == 1U << i);
        EXPECT(strcmp(tw_type_names[type], types[i].name) == 0);
        EXPECT(tw_type_size(type) == types[i].size);
        EXPECT(tw_type_is_float(type) == (i < 2));
        EXPECT(tw_type_is_quantized(type) == (i >= 2 && i < 5));
        EXPECT(i < 2 || (tw_type_min(type) == types[i].min && tw_type_max(type) == types[i].max));
    }
    EXPECT(tw_type_names[TW_TYPE_COUNT] == NULL);
    _Static_assert(TW_FLOAT_TYPES == 0x03 && TW_BYTE_TYPES == 0x0c, "released masks");
    _Static_assert(TW_QUANTIZED_TYPES == 0x1c && TW_REAL_TYPES == 0x1f, "released masks");
    _Static_assert(TW_ALL_TYPES == 0x3f, "released masks");

    const uint32_t bits[] = {TW_CPU_FP16, TW_CPU_DOTPROD, TW_CPU_RDM, TW_CPU_FHM,
                             TW_CPU_I8MM, TW_CPU_BF16,    TW_CPU_SVE, TW_CPU_SVE2};
    const char *const names[] = {"fp16", "dotprod", "rdm", "fhm", "i8mm", "bf16", "sve", "sve2"};
    for (size_t i = 0; i < TW_COUNT(bits); i++) {
        EXPECT(bits[i] == 1U << i && strcmp(tw_cpu_feature_names[i], names[i]) == 0);
    }
}

static void tensors_and_windows(void) {
    tw_tensor dense = tw_dense_tensor(TW_QS16, 2, (size_t[]){4, 19});
    dense.quantization = (tw_quantization){.scale = TW_MIN_SCALE, .channel_scales = NULL};
    EXPECT_OK(tw_tensor_check(&dense));
    EXPECT(dense.rank == 2 && dense.shape[1] == 19 && dense.strides[0] == 38);

    tw_tensor spaced = dense;
    tw_tensor_set_gaps(&spaced, (size_t[TW_MAX_RANK]){5, 0});
    EXPECT(tw_tensor_count(&spaced) == 76 && tw_tensor_span(&spaced) == 3 * 48 + 38);
    EXPECT(!tw_tensor_is_dense(&spaced) && tw_same_shape(&spaced, &dense));
    EXPECT(tw_same_encoding(&spaced, &dense));
    tw_tensor_make_dense(&spaced);
    spaced.quantization.scale = TW_MAX_SCALE;
    EXPECT(tw_tensor_is_dense(&spaced) && !tw_same_encoding(&spaced, &dense));
    spaced.quantization.zero_point = 1;
    EXPECT(tw_tensor_check(&spaced).code == TW_INVALID);

    const tw_window whole = tw_whole_window(&dense);
    const tw_window half = tw_window_part(&whole, 0, 1, 2);
    EXPECT(half.rank == 2 && half.begin[0] == 2 && half.end[0] == 4 && half.end[1] == 19);
    EXPECT(tw_window_contains(&whole, &half) && !tw_window_contains(&half, &whole));
    EXPECT(!tw_window_is_empty(&half) && tw_window_is_empty(&(tw_window){.rank = 1}));
}

static const tw_field *field_of(const tw_op *op, const char *name) {
    const tw_field *field = tw_field_find(op->fields, op->field_count, name);
    EXPECT(field != NULL && field->help != NULL && strcmp(field->name, name) == 0);
    return field;
}

static void fields(void) {
    tw_problem pool = tw_new_problem(&tw_op_pool2d);
    const tw_field *window = field_of(pool.op, "window");
    EXPECT(window->kind == TW_FIELD_SIZE && window->items == 2 && window->separator == 'x');
    EXPECT(window->offset == offsetof(tw_params, pool2d.window) && window->required);
    EXPECT(strcmp(window->zero, "global") == 0 && window->min <= 1 && window->max >= 3);
    const tw_value value = {.count = 2, .items = {3, 2}};
    EXPECT(tw_field_accepts(window, &value) && tw_field_capacity(window) == 2);
    tw_field_set(window, &pool.params, &value);
    EXPECT(pool.params.pool2d.window[TW_Y] == 3 && pool.params.pool2d.window[TW_X] == 2);
    const tw_value stored = tw_field_get(window, &pool.params);
    EXPECT(tw_value_equal(&stored, &value) && tw_field_is_valid(window, &pool.params));

    const tw_field *pads = field_of(&tw_op_pad, "pads");
    EXPECT(pads->is_list && pads->length_offset == offsetof(tw_params, pad.count));
    EXPECT(pads->items <= TW_MAX_ITEMS && tw_field_choices(pads) == NULL);
    EXPECT(field_of(pool.op, "mode")->kind == TW_FIELD_CHOICE);
    EXPECT(field_of(pool.op, "indices")->kind == TW_FIELD_FLAG);
    EXPECT(field_of(&tw_op_softmax, "axis")->kind == TW_FIELD_INT);
    EXPECT(field_of(&tw_op_softmax, "beta")->kind == TW_FIELD_FLOAT);
    EXPECT(field_of(&tw_op_fill, "value")->kind == TW_FIELD_DOUBLE);
    EXPECT(tw_field_is_real(field_of(&tw_op_fill, "value")) && !tw_field_is_real(pads));
}

static void enums_index_their_names(void) {
    const tw_op contract = {.fields = tw_contract_fields, .field_count = tw_contract_field_count};
    const tw_op *pool = &tw_op_pool2d;
    _Static_assert(sizeof(tw_tolerance) + sizeof(tw_sums) + sizeof(tw_ties) + sizeof(tw_math) +
                           sizeof(tw_subnormals) + sizeof(tw_pool_mode) + sizeof(tw_layout) +
                           sizeof(tw_pool_count) + sizeof(tw_rounding) + sizeof(tw_pool_init) +
                           sizeof(tw_pool_nan) + sizeof(tw_pool_empty) + sizeof(tw_activation_fn) +
                           sizeof(tw_field_kind) + sizeof(tw_code) >
                       0,
                   "each has a type name");
    const struct {
        const tw_op *op;
        const char *key, *names;
        int values[10];
    } enums[] = {
        {&contract, "tolerance", "strict loose", {TW_STRICT, TW_LOOSE}},
        {&contract, "sums", "exact float", {TW_SUMS_EXACT, TW_SUMS_FLOAT}},
        {&contract, "ties", "any even away", {TW_TIES_ANY, TW_TIES_EVEN, TW_TIES_AWAY}},
        {&contract, "math", "f32 f16", {TW_MATH_F32, TW_MATH_F16}},
        {&contract, "subnormals", "keep flush", {TW_SUBNORMALS_KEEP, TW_SUBNORMALS_FLUSH}},
        {pool, "mode", "max avg l2", {TW_POOL_MAX, TW_POOL_AVG, TW_POOL_L2}},
        {pool, "layout", "nhwc nchw", {TW_NHWC, TW_NCHW}},
        {pool, "count", "exclude include", {TW_COUNT_EXCLUDE, TW_COUNT_INCLUDE}},
        {pool,
         "round",
         "floor ceil ceil_inside",
         {TW_ROUND_FLOOR, TW_ROUND_CEIL, TW_ROUND_CEIL_INSIDE}},
        {pool, "init", "inf lowest", {TW_INIT_INF, TW_INIT_LOWEST}},
        {pool, "nan", "propagate ignore", {TW_NAN_PROPAGATE, TW_NAN_IGNORE}},
        {pool, "empty", "init zero", {TW_EMPTY_INIT, TW_EMPTY_ZERO}},
        {&tw_op_activation,
         "fn",
         "hard_swish hard_sigmoid relu clamp leaky_relu logistic tanh swish elu gelu",
         {TW_FN_HARD_SWISH, TW_FN_HARD_SIGMOID, TW_FN_RELU, TW_FN_CLAMP, TW_FN_LEAKY_RELU,
          TW_FN_LOGISTIC, TW_FN_TANH, TW_FN_SWISH, TW_FN_ELU, TW_FN_GELU}},
    };
    for (size_t i = 0; i < TW_COUNT(enums); i++) {
        const char *const *choices = field_of(enums[i].op, enums[i].key)->choices;
        const char *name = enums[i].names;
        for (int value = 0; *name != '\0'; value++) {
            const size_t length = strcspn(name, " ");
            EXPECT(enums[i].values[value] == value); // so a zeroed member keeps its meaning
            EXPECT(strlen(choices[value]) == length && strncmp(choices[value], name, length) == 0);
            name += length + (name[length] == ' ');
        }
    }
}

static void ops_keep_their_operands(void) {
    static const struct {
        const tw_op *op;
        const char *name;
        tw_operands operands;
        bool moves_bits;
    } ops[] = {
        {&tw_op_pool2d, "pool2d", TW_ONE_INPUT, false},
        {&tw_op_activation, "activation", TW_ONE_INPUT, false},
        {&tw_op_floor, "floor", TW_ONE_INPUT, false},
        {&tw_op_convert, "convert", TW_ONE_INPUT, false},
        {&tw_op_softmax, "softmax", TW_ONE_INPUT, false},
        {&tw_op_copy, "copy", TW_ONE_INPUT, true},
        {&tw_op_pad, "pad", TW_ONE_INPUT, true},
        {&tw_op_permute, "permute", TW_ONE_INPUT, true},
        {&tw_op_reshape, "reshape", TW_ONE_INPUT, true},
        {&tw_op_fill, "fill", TW_NO_INPUT, false},
        {&tw_op_add, "add", TW_TWO_INPUTS, false},
        {&tw_op_mul, "mul", TW_TWO_INPUTS, false},
        {&tw_op_fully_connected, "fully_connected", TW_WEIGHTED, false},
        {&tw_op_conv2d, "conv2d", TW_WEIGHTED, false},
    };
    for (size_t i = 0; i < TW_COUNT(ops); i++) {
        const tw_op *op = tw_op_find(ops[i].name);
        EXPECT(op == ops[i].op && op->operands == ops[i].operands && op->summary != NULL);
        EXPECT(op->moves_bits == ops[i].moves_bits);
        EXPECT((op->types & TW_FLOAT_TYPES) == TW_FLOAT_TYPES);
        size_t listed = 0;
        for (size_t j = 0; j < tw_op_count; j++) {
            listed += tw_ops[j] == op;
        }
        EXPECT(listed == 1);
    }
    EXPECT(tw_op_floor.in_place && !tw_op_softmax.in_place && tw_op_find("flor") == NULL);
    EXPECT(tw_op_softmax.defaults->softmax.axis == -1);
}

static tw_problem on_image(const tw_op *op) {
    tw_problem problem = tw_new_problem(op);
    problem.inputs[0] = tw_dense_tensor(TW_F32, 4, (size_t[]){1, 7, 9, 4});
    return problem;
}

static bool completes_to(tw_problem *problem, tw_type type, uint32_t rank, const size_t *shape) {
    const tw_tensor expected = tw_dense_tensor(type, rank, shape);
    return !tw_failed(tw_problem_complete(problem)) && problem->outputs[0].type == type &&
           tw_same_shape(&problem->outputs[0], &expected);
}

static void sliding_parameters(void) {
    tw_problem problem = on_image(&tw_op_pool2d);
    problem.params.pool2d =
        (tw_pool2d_params){.mode = TW_POOL_MAX,
                           .layout = TW_NHWC,
                           .window = {3, 2},
                           .stride = {2, 2},
                           .dilation = {1, 3},
                           .pad = {[TW_TOP] = 1, [TW_BOTTOM] = 0, [TW_LEFT] = 2, [TW_RIGHT] = 1},
                           .count = TW_COUNT_EXCLUDE,
                           .round = TW_ROUND_CEIL,
                           .init = TW_INIT_LOWEST,
                           .nan = TW_NAN_IGNORE,
                           .empty = TW_EMPTY_ZERO,
                           .indices = true,
                           .clamp = {-INFINITY, INFINITY}};
    EXPECT(completes_to(&problem, TW_F32, 4, (size_t[]){1, 4, 5, 4}));
    EXPECT(problem.outputs[1].type == TW_S32);
    tw_slide slide = tw_pool2d_slide(&problem, TW_X);
    EXPECT(slide.size == 9 && slide.window == 2 && slide.stride == 2 && slide.dilation == 3);
    EXPECT(slide.pad_before == 2 && slide.pad_after == 1);

    const tw_tensor *const slots[] = {&problem.inputs[0], &problem.inputs[1], &problem.inputs[2],
                                      &problem.outputs[0], &problem.outputs[1]};
    for (size_t slot = 0; slot < TW_MAX_TENSORS; slot++) {
        const tw_tensor *tensor = tw_problem_tensor(&problem, slot);
        EXPECT(slot < TW_COUNT(slots) ? tensor == slots[slot] : tensor->rank == 0);
        EXPECT(tw_problem_edit_tensor(&problem, slot) == tensor);
    }
    EXPECT(tw_problem_tensor(&problem, TW_MAX_INPUTS) == &problem.outputs[0]);
    EXPECT(tw_problem_subject(&problem) == &problem.inputs[0]);

    problem = on_image(&tw_op_conv2d);
    problem.inputs[1] = tw_dense_tensor(TW_F32, 4, (size_t[]){6, 3, 3, 2});
    problem.inputs[2] = tw_dense_tensor(TW_F32, 1, (size_t[]){6});
    problem.params.conv2d = (tw_conv2d_params){.layout = TW_NHWC,
                                               .groups = 2,
                                               .stride = {2, 1},
                                               .dilation = {1, 2},
                                               .pad = {1, 1, 0, 0},
                                               .clamp = {0, 6}};
    EXPECT(completes_to(&problem, TW_F32, 4, (size_t[]){1, 4, 5, 6}));
    slide = tw_conv2d_slide(&problem, TW_Y);
    size_t positions = 0;
    EXPECT_OK(tw_slide_positions(&slide, TW_ROUND_FLOOR, &positions));
    EXPECT(positions == 4);
}

static void other_parameters(void) {
    const size_t same[] = {1, 7, 9, 4};
    tw_problem problem = on_image(&tw_op_activation);
    problem.params.activation =
        (tw_activation_params){.fn = TW_FN_HARD_SIGMOID, .a = NAN, .b = NAN};
    EXPECT(completes_to(&problem, TW_F32, 4, same));
    EXPECT(problem.params.activation.a == 0.2F && problem.params.activation.b == 0.5F);

    problem = on_image(&tw_op_convert);
    problem.params.convert = (tw_convert_params){.out_type = TW_F16};
    EXPECT(completes_to(&problem, TW_F16, 4, same));

    problem = on_image(&tw_op_softmax);
    problem.params.softmax = (tw_softmax_params){.axis = -2, .beta = 0.5F};
    EXPECT(completes_to(&problem, TW_F32, 4, same));

    problem = on_image(&tw_op_pad);
    problem.params.pad = (tw_pad_params){.count = 8, .pads = {0, 1, 2, 3}, .value = 1.5};
    EXPECT(completes_to(&problem, TW_F32, 4, (size_t[]){2, 12, 9, 4}));

    problem = on_image(&tw_op_permute);
    problem.params.permute = (tw_permute_params){.rank = 4, .perm = {0, 3, 1, 2}};
    EXPECT(completes_to(&problem, TW_F32, 4, (size_t[]){1, 4, 7, 9}));

    problem = on_image(&tw_op_reshape);
    problem.params.reshape = (tw_reshape_params){.rank = 2, .to = {63, 4}};
    EXPECT(completes_to(&problem, TW_F32, 2, (size_t[]){63, 4}));

    problem = on_image(&tw_op_mul);
    problem.inputs[1] = tw_dense_tensor(TW_F32, 4, (size_t[]){2, 1, 9, 1});
    problem.params.binary = (tw_binary_params){.clamp = {0, 6}};
    EXPECT(completes_to(&problem, TW_F32, 4, (size_t[]){2, 7, 9, 4}));

    problem = tw_new_problem(&tw_op_fill);
    problem.outputs[0] = tw_dense_tensor(TW_S32, 4, same);
    problem.params.fill = (tw_fill_params){.value = 7};
    EXPECT(completes_to(&problem, TW_S32, 4, same));
    EXPECT(tw_problem_subject(&problem) == &problem.outputs[0]);

    static const float scales[] = {0.5F, 0.25F};
    problem = tw_new_problem(&tw_op_fully_connected);
    problem.inputs[0] = tw_dense_tensor(TW_QU8, 2, (size_t[]){3, 40});
    problem.inputs[0].quantization = (tw_quantization){.scale = 2, .zero_point = 128};
    problem.inputs[1] = tw_dense_tensor(TW_QS8, 2, (size_t[]){2, 40});
    problem.inputs[1].quantization.channel_scales = scales;
    problem.params.fully_connected = (tw_fully_connected_params){.clamp = {0, 6}};
    EXPECT(completes_to(&problem, TW_QU8, 2, (size_t[]){3, 2}));
    EXPECT(problem.outputs[0].quantization.zero_point == 128);
}

int main(void) {
    types_and_features_keep_their_numbers();
    tensors_and_windows();
    fields();
    enums_index_their_names();
    ops_keep_their_operands();
    sliding_parameters();
    other_parameters();
    return 0;
}
