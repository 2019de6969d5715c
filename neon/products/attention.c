// Flash attention: a tile of queries meets one block of keys at a time, so the scores are never
// held whole, and scratch does not grow with the lengths.
#include "online_softmax.h"
#include "product.h"
#include "products.h"

enum { TILE_ROWS = 32, BLOCK_KEYS = 64, TILE_COLUMNS = 256 };
enum { QUERY, KEY, VALUE, BIAS, MASK, OUTPUT, TENSORS };
enum { BATCH, HEAD, ROW, COLUMN, AXES };

typedef struct attention {
    const tw_method *method; // for the scores; weights and values multiply in f32
    tw_attention_sizes n;
    float scale;
    tw_conversion conversions[TENSORS]; // of the bias and the mask to f32, and back for the output
    size_t strides[TENSORS][AXES];      // as at rank 4, and 0 along an axis that is broadcast
    // Where the parts of scratch begin, after that of the products.
    size_t running, scores, bias, mask, totals;
} attention;

static const tw_tensor *tensor_of(const tw_problem *problem, size_t which) {
    return which == OUTPUT ? &problem->outputs[0] : &problem->inputs[which];
}

static void find_strides(const tw_problem *problem, size_t which, attention *self) {
    const tw_tensor *tensor = tensor_of(problem, which);
    const size_t *own = tensor->strides;
    size_t *strides = self->strides[which];
    if (which == BIAS || which == MASK) {
        for (uint32_t axis = 0; axis < tensor->rank; axis++) {
            strides[AXES - tensor->rank + axis] = tensor->shape[axis] > 1 ? own[axis] : 0;
        }
    } else if (tensor->rank == 4) {
        memcpy(strides, own, sizeof self->strides[0]);
    } else {
        const size_t depth = which <= KEY ? self->n.depth : self->n.value_depth;
        memcpy(strides, (size_t[AXES]){own[0], depth * own[2], own[1], own[2]},
               sizeof self->strides[0]);
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    attention *self = state;
    const tw_problem *problem = &plan->problem;
    const tw_attention_params *params = tw_params_of(problem);
    const tw_attention_sizes n = self->n = tw_attention_sizes_of(problem);
    self->method = plan->kernel->user;
    self->scale = params->scale != 0 ? params->scale : (float)(1 / sqrt((double)n.depth));
    for (size_t which = 0; which < TENSORS; which++) {
        find_strides(problem, which, self);
    }
    self->conversions[BIAS] = tw_conversion_to_f32(&problem->inputs[QUERY]);
    self->conversions[MASK] = tw_conversion_to_f32(&(tw_tensor){TW_QU8, .quantization.scale = 1});
    self->conversions[OUTPUT] = tw_conversion_from_f32(&problem->outputs[0]);
    const size_t group = n.heads / n.key_heads;
    const size_t rows = tw_smaller(n.queries > group ? n.queries : group, TILE_ROWS);
    const size_t keys = tw_smaller(n.keys, BLOCK_KEYS);
    const size_t block = rows * tw_totals_step(keys) * sizeof(float);
    self->running = tw_product_scratch(rows, n.depth > keys ? n.depth : keys);
    self->scores = self->running + rows * sizeof(tw_running);
    self->bias = self->scores + block;
    self->mask = self->bias + (problem->inputs[BIAS].rank > 0 ? block : 0);
    self->totals = self->mask + (problem->inputs[MASK].rank > 0 ? block : 0);
    plan->scratch_size =
        self->totals +
        rows * tw_totals_step(tw_smaller(n.value_depth, TILE_COLUMNS)) * sizeof(float);
    return tw_ok();
}

// Results that share their keys: some queries of one head, or one query in the heads of a group.
typedef struct tile {
    const tw_plan *plan;
    const tw_buffers *buffers;
    size_t at[AXES]; // of the first
    size_t along;    // HEAD or ROW
    size_t rows, columns;
} tile;

// Of the query, the bias, the mask or the output: a row for each of the tile's. Of the key or the
// value: a row for each key.
static tw_view view_of(const tile *own, size_t which, size_t column, size_t columns) {
    const attention *self = tw_plan_state(own->plan);
    const size_t *strides = self->strides[which];
    const bool is_shared = which == KEY || which == VALUE;
    const size_t head = own->at[HEAD] / (is_shared ? self->n.heads / self->n.key_heads : 1);
    char *data =
        which == OUTPUT ? own->buffers->outputs[0] : (char *)tw_input_data(own->buffers, which);
    return (tw_view){
        .type = tensor_of(&own->plan->problem, which)->type,
        .first = data + own->at[BATCH] * strides[BATCH] + head * strides[HEAD] +
                 (is_shared ? 0 : own->at[ROW]) * strides[ROW] + column * strides[COLUMN],
        .rows = is_shared ? self->n.keys : own->rows,
        .columns = columns,
        .row_step = strides[is_shared ? ROW : own->along],
        .column_step = strides[COLUMN],
    };
}

// How many keys the causal mask leaves to a row of the tile.
static size_t count_visible(const tile *own, size_t row) {
    const tw_attention_params *params = tw_params_of(&own->plan->problem);
    const tw_attention_sizes *n = &((const attention *)tw_plan_state(own->plan))->n;
    const size_t query = own->at[ROW] + (own->along == ROW ? row : 0);
    if (params->causal == TW_CAUSAL_TOP_LEFT) {
        return tw_smaller(query + 1, n->keys);
    }
    const size_t later = params->causal == TW_CAUSAL_BOTTOM_RIGHT ? n->queries - 1 - query : 0;
    return n->keys - tw_smaller(later, n->keys);
}

// A block of the bias or the mask as floats; null if there is none.
static const float *stage_block(const tile *own, size_t which, size_t first, size_t keys) {
    const attention *self = tw_plan_state(own->plan);
    if (own->plan->problem.inputs[which].rank == 0) {
        return NULL;
    }
    float *to =
        (float *)((char *)own->buffers->scratch + (which == BIAS ? self->bias : self->mask));
    tw_convert_view(&self->conversions[which], tw_view_totals(to, own->rows, keys),
                    view_of(own, which, first, keys));
    return to;
}

static void attend_to_block(const tile *own, size_t first, size_t keys) {
    const attention *self = tw_plan_state(own->plan);
    const tw_attention_params *params = tw_params_of(&own->plan->problem);
    char *scratch = own->buffers->scratch;
    tw_running *running = (tw_running *)(scratch + self->running);
    float *scores = (float *)(scratch + self->scores);
    float *totals = (float *)(scratch + self->totals);
    const size_t step = tw_totals_step(keys);

    memset(scores, 0, own->rows * step * sizeof(float));
    tw_add_product(self->method, view_of(own, QUERY, 0, self->n.depth),
                   tw_transposed(tw_view_rows(view_of(own, KEY, 0, self->n.depth), first, keys)),
                   scores, scratch);
    const float *bias = stage_block(own, BIAS, first, keys);
    const float *mask = stage_block(own, MASK, first, keys);
    bool all_hidden = true;
    for (size_t row = 0; row < own->rows; row++) {
        const size_t visible = tw_smaller(count_visible(own, row), first + keys);
        const tw_score_row line = {scores + row * step, bias != NULL ? bias + row * step : NULL,
                                   mask != NULL ? mask + row * step : NULL, keys,
                                   visible - tw_smaller(visible, first)};
        const float highest = tw_finish_scores(line, self->scale, params->softcap);
        if (highest > running[row].maximum) {
            tw_raise_maximum(&running[row], highest, totals + row * tw_totals_step(own->columns),
                             own->columns);
        }
        tw_weigh_scores(&running[row], line.scores, keys);
        all_hidden &= highest == -INFINITY;
    }
    if (!all_hidden) {
        tw_add_product(
            &tw_method_f32, tw_view_totals(scores, own->rows, keys),
            tw_view_rows(view_of(own, VALUE, own->at[COLUMN], own->columns), first, keys), totals,
            scratch);
    }
}

static void attend(const tile *own) {
    const attention *self = tw_plan_state(own->plan);
    tw_running *running = (tw_running *)((char *)own->buffers->scratch + self->running);
    float *totals = (float *)((char *)own->buffers->scratch + self->totals);
    const tw_view results = tw_view_totals(totals, own->rows, own->columns);
    memset(totals, 0, own->rows * results.row_step);
    for (size_t row = 0; row < own->rows; row++) {
        running[row] = (tw_running){vdupq_n_f32(0), -INFINITY};
    }
    const size_t keys = count_visible(own, own->rows - 1);
    for (size_t first = 0; first < keys; first += BLOCK_KEYS) {
        attend_to_block(own, first, tw_smaller(keys - first, BLOCK_KEYS));
    }
    for (size_t row = 0; row < own->rows; row++) {
        tw_normalize(&running[row], totals + row * tw_totals_step(own->columns), own->columns);
    }
    tw_convert_view(&self->conversions[OUTPUT], view_of(own, OUTPUT, own->at[COLUMN], own->columns),
                    results);
}

// Covers a window of the output at rank 4 with tiles. A lone query, as in decoding, fills them
// with the heads of a group, so that each key is read once.
static void attend_in(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const attention *self = tw_plan_state(plan);
    const size_t *begin = window->begin;
    const size_t *end = window->end;
    const size_t group = self->n.heads / self->n.key_heads;
    tile own = {plan, buffers, .along = end[ROW] - begin[ROW] > 1 ? ROW : HEAD};
    size_t *at = own.at;
    for (at[BATCH] = begin[BATCH]; at[BATCH] < end[BATCH]; at[BATCH]++) {
        for (at[HEAD] = begin[HEAD]; at[HEAD] < end[HEAD];
             at[HEAD] += own.along == HEAD ? own.rows : 1) {
            for (at[ROW] = begin[ROW]; at[ROW] < end[ROW]; at[ROW] += TILE_ROWS) {
                const size_t most = own.along == HEAD ? group - at[HEAD] % group : TILE_ROWS;
                own.rows = tw_smaller(end[own.along] - at[own.along], tw_smaller(most, TILE_ROWS));
                for (at[COLUMN] = begin[COLUMN]; at[COLUMN] < end[COLUMN];
                     at[COLUMN] += own.columns) {
                    own.columns = tw_smaller(end[COLUMN] - at[COLUMN], TILE_COLUMNS);
                    attend(&own);
                }
            }
        }
    }
}

// At rank 3 a window may start or end inside a head.
static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    if (window->rank == 4) {
        attend_in(plan, buffers, window);
        return;
    }
    const size_t width = ((const attention *)tw_plan_state(plan))->n.value_depth;
    for (size_t first = window->begin[2]; first < window->end[2];) {
        const size_t head = first / width;
        const size_t column = first % width;
        const size_t columns = tw_smaller(window->end[2] - first, width - column);
        const size_t heads = columns == width ? (window->end[2] - first) / width : 1;
        attend_in(plan, buffers,
                  &(tw_window){4,
                               {window->begin[0], head, window->begin[1], column},
                               {window->end[0], head + heads, window->end[1], column + columns}});
        first += heads * columns;
    }
}

#define ATTENTION                                                                                  \
    .op = &tw_op_attention, .state_size = sizeof(attention), .configure = configure, .run = run

const tw_kernel tw_attention_f16_fp16fml = {
    .name = "attention_f16_fp16fml",
    ATTENTION,
    .types = TW_TYPE(TW_F16),
    .features = TW_CPU_FP16 | TW_CPU_FHM,
    .user = &tw_method_f16_fp16fml,
};

const tw_kernel tw_attention_bf16_bfmmla = {
    .name = "attention_bf16_bfmmla",
    ATTENTION,
    .types = TW_TYPE(TW_BF16),
    .features = TW_CPU_BF16,
    .contract = {.math = TW_MATH_BFDOT},
    .user = &tw_method_bf16_bfmmla,
};

const tw_kernel tw_attention_float = {
    .name = "attention_float",
    ATTENTION,
    .types = TW_F32_F16_BF16,
    .user = &tw_method_f32,
};
