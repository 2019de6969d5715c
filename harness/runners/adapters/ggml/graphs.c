// The ops that ggml offers only as nodes of a graph. The graph computes in the harness's buffers,
// and its work area is the scratch.
#include "adapter.h"
#include "plugin.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_NODES = 32 };

typedef struct ggml_tensor node;

typedef struct graph_state {
    struct ggml_context *context;
    struct ggml_cgraph *graph;
    struct ggml_cplan work;
    __typeof__(ggml_graph_compute) *compute;
    node *inputs[TW_INPUT_LIMIT], *output;
    node *mask; // of attention
} graph_state;

static const enum ggml_type types[TW_TYPE_COUNT] = {
    [TW_F32] = GGML_TYPE_F32,
    [TW_F16] = GGML_TYPE_F16,
    [TW_BF16] = GGML_TYPE_BF16,
    [TW_S32] = GGML_TYPE_I32,
};

// ggml lists axes from the innermost.
static node *take(graph_state *state, const tw_problem *problem, size_t input, size_t x, size_t y,
                  size_t z, size_t w) {
    return state->inputs[input] =
               ggml_new_tensor_4d(state->context, types[problem->inputs[input].type], (int64_t)x,
                                  (int64_t)y, (int64_t)z, (int64_t)w);
}

static node *cast(const graph_state *state, node *x, enum ggml_type type) {
    return x->type == type ? x : ggml_cast(state->context, x, type);
}

static node *swap_middle_axes(const graph_state *state, node *x) {
    return ggml_permute(state->context, x, 0, 2, 1, 3);
}

// An input of rank 4, or of rank 3 with its heads inside its tokens, as size, tokens, heads, batch.
static node *take_heads(graph_state *state, const tw_problem *problem, size_t input, size_t heads) {
    const tw_tensor *tensor = &problem->inputs[input];
    const size_t *shape = tensor->shape;
    if (tensor->rank == 4) {
        return take(state, problem, input, shape[3], shape[2], shape[1], shape[0]);
    }
    return swap_middle_axes(
        state, take(state, problem, input, shape[2] / heads, heads, shape[1], shape[0]));
}

// The reverse, from size, heads, tokens, batch.
static node *give_heads(const graph_state *state, const tw_problem *problem, node *x) {
    x = problem->outputs[0].rank == 4 ? ggml_cont(state->context, swap_middle_axes(state, x)) : x;
    return cast(state, x, types[problem->outputs[0].type]);
}

static node *take_rows(graph_state *state, const tw_problem *problem, uint32_t axis) {
    size_t rows = 1;
    for (uint32_t outer = 0; outer < axis; outer++) {
        rows *= problem->inputs[0].shape[outer];
    }
    return take(state, problem, 0, tw_tensor_count(&problem->inputs[0]) / rows, rows, 1, 1);
}

static node *add_softmax(graph_state *state, const tw_problem *problem) {
    return ggml_soft_max(state->context, take_rows(state, problem, problem->inputs[0].rank - 1));
}

static node *add_norm(graph_state *state, const tw_problem *problem) {
    const tw_norm_params *params = tw_params_of(problem);
    node *x = take_rows(state, problem, tw_norm_axis(problem));
    const size_t length = (size_t)x->ne[0];
    x = (params->mode == TW_NORM_RMS ? ggml_rms_norm : ggml_norm)(state->context, x,
                                                                  params->epsilon);
    if (problem->inputs[TW_NORM_SCALE].rank > 0) {
        x = ggml_mul(state->context, x, take(state, problem, TW_NORM_SCALE, length, 1, 1, 1));
    }
    if (problem->inputs[TW_NORM_BIAS].rank > 0) {
        x = ggml_add(state->context, x, take(state, problem, TW_NORM_BIAS, length, 1, 1, 1));
    }
    return x;
}

// The tokens of all sequences form one axis, since each has its own position.
static node *add_rope(graph_state *state, const tw_problem *problem) {
    const tw_rope_params *params = tw_params_of(problem);
    const size_t tokens = tw_tensor_count(&problem->inputs[TW_ROPE_IDS]);
    node *x = take(state, problem, 0, tw_rope_head_size(problem), params->heads, tokens, 1);
    return ggml_rope_ext(state->context, x, take(state, problem, TW_ROPE_IDS, tokens, 1, 1, 1),
                         NULL, 2 * (int)tw_rope_pair_count(problem),
                         params->pairs == TW_ROPE_HALVES ? GGML_ROPE_TYPE_NEOX
                                                         : GGML_ROPE_TYPE_NORMAL,
                         0, params->base, 1, 0, 1, 0, 0);
}

static node *add_attention(graph_state *state, const tw_problem *problem) {
    const tw_attention_params *params = tw_params_of(problem);
    const tw_attention_sizes n = tw_attention_sizes_of(problem);
    if (params->causal != TW_NOT_CAUSAL || problem->inputs[TW_ATTENTION_BIAS].rank > 0 ||
        problem->inputs[TW_ATTENTION_MASK].rank > 0) {
        state->mask = ggml_new_tensor_4d(state->context, GGML_TYPE_F16, (int64_t)n.keys,
                                         (int64_t)n.queries, (int64_t)n.heads, (int64_t)n.batch);
    }
    node *query = take_heads(state, problem, TW_ATTENTION_QUERY, n.heads);
    node *key = take_heads(state, problem, TW_ATTENTION_KEY, n.key_heads);
    node *value = take_heads(state, problem, TW_ATTENTION_VALUE, n.key_heads);
    const float scale = params->scale != 0 ? params->scale : 1 / sqrtf((float)n.depth);
    node *x = ggml_flash_attn_ext(state->context, cast(state, query, GGML_TYPE_F32), key, value,
                                  state->mask, scale, 0, params->softcap);
    ggml_prec_set_acc(x, GGML_PREC_F32);
    return give_heads(state, problem, x);
}

// The index in a dense tensor that broadcasts to the mask, of the mask's element i.
static size_t broadcast(const tw_tensor *tensor, const node *mask, size_t i) {
    size_t index = 0, stride = 1;
    for (uint32_t axis = 0; axis < tensor->rank; i /= (size_t)mask->ne[axis++]) {
        const size_t extent = tensor->shape[tensor->rank - 1 - axis];
        index += i % (size_t)mask->ne[axis] % extent * stride;
        stride *= extent;
    }
    return index;
}

// ggml has one mask, of f16, that is added to the scores.
static void fill_mask(const tw_problem *problem, const tw_buffers *buffers, node *mask) {
    enum { MINUS_INFINITY = 0xfc00 };
    const tw_causal causal = ((const tw_attention_params *)tw_params_of(problem))->causal;
    const ggml_fp16_t *bias = tw_input_data(buffers, TW_ATTENTION_BIAS);
    const uint8_t *shown = tw_input_data(buffers, TW_ATTENTION_MASK);
    const int64_t keys = mask->ne[0], queries = mask->ne[1], count = ggml_nelements(mask);
    const int64_t ahead = causal == TW_NOT_CAUSAL        ? keys
                          : causal == TW_CAUSAL_TOP_LEFT ? 0
                                                         : keys - queries;
    for (int64_t i = 0; i < count; i++) {
        ggml_fp16_t *to = (ggml_fp16_t *)mask->data + i;
        *to = bias ? bias[broadcast(&problem->inputs[TW_ATTENTION_BIAS], mask, (size_t)i)] : 0;
        if (i % keys > i / keys % queries + ahead ||
            (shown && !shown[broadcast(&problem->inputs[TW_ATTENTION_MASK], mask, (size_t)i)])) {
            *to = MINUS_INFINITY;
        }
    }
}

static tw_status validate(const tw_problem *problem) {
    if (problem->op == &tw_op_softmax && !tw_adapter_is_innermost_axis(problem)) {
        return tw_decline("not the innermost axis");
    }
    return tw_adapter_has_empty_tensor(problem) ? tw_decline("an empty tensor") : tw_ok();
}

// Lays the graph's own tensors out in `scratch`, and returns their size. Until `run` has one, it is
// null, and this only measures.
static size_t place(const graph_state *state, char *scratch) {
    size_t size = 0;
    for (node *x = ggml_get_first_tensor(state->context); x;
         x = ggml_get_next_tensor(state->context, x)) {
        if (x->view_src) {
            x->data = x->view_src->data; // each view here starts at its source's first element
        } else if (!(x->flags & (GGML_TENSOR_FLAG_INPUT | GGML_TENSOR_FLAG_OUTPUT))) {
            x->data = scratch ? scratch + size : NULL;
            size += tw_align(ggml_nbytes(x));
        }
    }
    return size;
}

static tw_status configure(tw_plan *plan, void *memory) {
    graph_state *state = memory;
    const tw_op *op = plan->problem.op;
    tw_ggml_plugin *plugin = ((const tw_ggml_entry *)plan->kernel->user)->plugin;
    __typeof__(ggml_graph_plan) *plan_work = NULL;
    tw_ggml_find(plugin, (void *)&plan_work, "ggml_graph_plan");
    tw_ggml_find(plugin, (void *)&state->compute, "ggml_graph_compute");
    state->context = ggml_init((struct ggml_init_params){
        .mem_size =
            MAX_NODES * ggml_tensor_overhead() + ggml_graph_overhead_custom(MAX_NODES, false),
        .no_alloc = true,
    });
    state->output = (op == &tw_op_softmax ? add_softmax
                     : op == &tw_op_norm  ? add_norm
                     : op == &tw_op_rope  ? add_rope
                                          : add_attention)(state, &plan->problem);
    ggml_set_output(state->output);
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (state->inputs[i]) {
            ggml_set_input(state->inputs[i]);
        }
    }
    state->graph = ggml_new_graph_custom(state->context, MAX_NODES, false);
    ggml_build_forward_expand(state->graph, state->output);
    state->work = plan_work(state->graph, 1, NULL);
    plan->scratch_size = place(state, NULL) + state->work.work_size;
    return tw_ok();
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const graph_state *state = tw_plan_state(plan);
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (state->inputs[i]) {
            state->inputs[i]->data = (void *)tw_input_data(buffers, i);
        }
    }
    state->output->data = buffers->outputs[0];
    struct ggml_cplan work = state->work;
    work.work_data = (uint8_t *)buffers->scratch + place(state, buffers->scratch);
    if (state->mask) {
        fill_mask(&plan->problem, buffers, state->mask);
    }
    if (state->compute(state->graph, &work) != GGML_STATUS_SUCCESS) {
        tw_adapter_abort("ggml_graph_compute failed");
    }
}

static void release(void *memory) {
    ggml_free(((graph_state *)memory)->context);
}

void tw_ggml_install_graph(tw_kernel *kernel) {
    kernel->limits = TW_SIMPLE;
    kernel->state_size = sizeof(graph_state);
    kernel->validate = validate;
    kernel->configure = configure;
    kernel->run = run;
    kernel->release = release;
}
