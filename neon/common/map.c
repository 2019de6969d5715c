#include "map.h"

#include "pack.h"
#include "specialize.h"
#include "walk.h"

enum {
    OPERANDS = 1 + TW_MAP_INPUTS,
    STAGE_BYTES = 2048, // for each operand
    LONG_ROW = 256,     // bytes from which a call for each row is cheaper than packing
    BAND = 32,          // long rows whose tails are done together, while they are still in cache
};

// Each operand's elements from (row, column) on.
static tw_rows from_corner(const tw_rows *operand, size_t row, size_t column) {
    tw_rows rest = *operand;
    rest.data += row * operand->row_step + column * operand->step;
    return rest;
}

typedef struct job {
    tw_span_fn *function;
    const void *state;
    const tw_block *block;
    size_t capacity; // elements in a stage
    _Alignas(TW_ALIGNMENT) char stages[OPERANDS][STAGE_BYTES + TW_PACK_MARGIN];
} job;

typedef struct area {
    size_t row, rows, column, length;
} area;

// One call for an area that fits the stages. An operand that needs no packing is used where it is.
// `follows` says that the stages hold an area of the same columns and at least as many rows.
static void map_tile(job *work, area tile, bool follows) {
    const tw_block *block = work->block;
    const size_t count = tile.rows * tile.length;
    const bool is_whole = count % TW_GROUP == 0;
    tw_span span = {.groups = (count + TW_GROUP - 1) / TW_GROUP};
    for (size_t i = 1; i < block->operand_count; i++) {
        const tw_rows input = from_corner(&block->operands[i], tile.row, tile.column);
        span.advances[i - 1] = TW_GROUP * input.element_size;
        span.inputs[i - 1] = work->stages[i];
        if (follows && input.row_step == 0) {
            continue;
        }
        if (is_whole && input.row_step != 0 && tw_rows_are_packed(&input, tile.length, tile.rows)) {
            span.inputs[i - 1] = input.data;
        } else {
            tw_pack_rows(work->stages[i], &input, tile.length, tile.rows);
        }
    }
    const tw_rows output = from_corner(&block->operands[0], tile.row, tile.column);
    const bool is_direct = is_whole && tw_rows_are_packed(&output, tile.length, tile.rows);
    span.output = is_direct ? output.data : work->stages[0];
    work->function(work->state, &span);
    if (!is_direct) {
        tw_unpack_rows(&output, work->stages[0], tile.length, tile.rows);
    }
}

// For rows that fit a stage: as many at a time as fit, in whole groups if possible.
static void map_short_rows(job *work, area all) {
    size_t rows = work->capacity / all.length;
    if (rows > TW_GROUP) {
        rows -= rows % TW_GROUP;
    }
    for (size_t done = 0; done < all.rows; done += rows) {
        const area tile = {all.row + done, tw_smaller(rows, all.rows - done), all.column,
                           all.length};
        map_tile(work, tile, done > 0);
    }
}

static void map_long_strided_rows(job *work) {
    const tw_block *block = work->block;
    for (size_t row = 0; row < block->rows; row++) {
        for (size_t column = 0; column < block->length; column += work->capacity) {
            const size_t length = tw_smaller(work->capacity, block->length - column);
            map_tile(work, (area){row, 1, column, length}, false);
        }
    }
}

// The whole groups of a row. An input that is broadcast along it becomes one repeated group.
static inline void map_row_body(job *work, const tw_block *block, size_t row) {
    tw_span span = {.groups = block->length / TW_GROUP,
                    .output = from_corner(&block->operands[0], row, 0).data};
    for (size_t i = 1; i < block->operand_count; i++) {
        const tw_rows input = from_corner(&block->operands[i], row, 0);
        span.inputs[i - 1] = input.data;
        span.advances[i - 1] = TW_GROUP * input.step;
        if (input.step == 0) {
            const tw_rows element = input; // a copy, so that `input` stays in registers
            tw_pack_rows(work->stages[i], &element, TW_GROUP, 1);
            span.inputs[i - 1] = work->stages[i];
        }
    }
    work->function(work->state, &span);
}

static void map_long_rows(job *work) {
    const tw_block *block = work->block;
    const size_t tail = block->length % TW_GROUP;
    for (size_t first = 0; first < block->rows; first += BAND) {
        const size_t rows = tw_smaller(BAND, block->rows - first);
        for (size_t row = first; row < first + rows; row++) {
            map_row_body(work, block, row);
        }
        if (tail != 0) {
            map_short_rows(work, (area){first, rows, block->length - tail, tail});
        }
    }
}

void tw_map_block(tw_span_fn *function, const void *state, const tw_block *block) {
    size_t widest = 1;
    bool is_contiguous = true;
    for (size_t i = 0; i < block->operand_count; i++) {
        const tw_rows *operand = &block->operands[i];
        widest = operand->element_size > widest ? operand->element_size : widest;
        is_contiguous &= operand->step <= operand->element_size;
    }
    job work; // no initializer, which would clear the stages
    work.function = function;
    work.state = state;
    work.block = block;
    work.capacity = STAGE_BYTES / widest;
    if (is_contiguous && block->length * widest >= LONG_ROW) {
        map_long_rows(&work);
    } else if (block->length <= work.capacity) {
        map_short_rows(&work, (area){.rows = block->rows, .length = block->length});
    } else {
        map_long_strided_rows(&work);
    }
}

// Kept apart, so that the short way through tw_map_run needs no registers saved.
__attribute__((noinline)) static void map_window(const tw_plan *plan, const tw_buffers *buffers,
                                                 const tw_window *window) {
    const tw_problem *problem = &plan->problem;
    const tw_tensor *tensors[] = {&problem->outputs[0], &problem->inputs[0], &problem->inputs[1]};
    char *data[] = {buffers->outputs[0], (char *)buffers->inputs[0], (char *)buffers->inputs[1]};
    const size_t *strides[] = {tensors[0]->strides, tensors[1]->strides, NULL};
    const size_t count = problem->op->operands == TW_TWO_INPUTS ? 3 : 2;
    size_t broadcast[TW_MAP_INPUTS][TW_MAX_RANK];
    for (size_t i = 1; count == 3 && i < count; i++) {
        tw_broadcast_strides(tensors[i], window->rank, broadcast[i - 1]);
        strides[i] = broadcast[i - 1];
    }
    const void *state = tw_plan_state(plan);
    tw_walk walk;
    tw_walk_start(&walk, window, strides, count);
    do {
        tw_block block;
        block.length = walk.length;
        block.rows = walk.rows;
        block.operand_count = count;
        for (size_t i = 0; i < count; i++) {
            block.operands[i] = (tw_rows){data[i] + walk.offset[i], tw_type_size(tensors[i]->type),
                                          walk.step[i], walk.row_step[i]};
        }
        tw_map_block(((const tw_mapping *)state)->span, state, &block);
    } while (tw_walk_next(&walk));
}

tw_status tw_map_configure(const tw_plan *plan, tw_mapping *mapping) {
    const tw_problem *problem = &plan->problem;
    const size_t count = tw_tensor_count(&problem->outputs[0]);
    const bool is_one_span = count % TW_GROUP == 0 && tw_tensor_is_dense(&problem->inputs[0]) &&
                             tw_tensor_is_dense(&problem->outputs[0]);
    mapping->dense_groups = is_one_span ? count / TW_GROUP : 0;
    return tw_ok();
}

// A window lies inside the plan's, so only the whole of it has as many elements.
void tw_map_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_mapping *mapping = tw_plan_state(plan);
    size_t count = 1;
    for (uint32_t axis = 0; axis < window->rank; axis++) {
        count *= window->end[axis] - window->begin[axis];
    }
    if (count == mapping->dense_groups * TW_GROUP) {
        tw_map_dense(mapping->span, mapping, buffers->outputs[0], buffers->inputs[0],
                     mapping->dense_groups * TW_GROUP);
    } else {
        map_window(plan, buffers, window);
    }
}
