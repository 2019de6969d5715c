// A *line* is the elements along the softmax axis. Tiles of lines are converted to f32 in scratch,
// normalized there and converted back, so one set of passes serves every type and layout. Lanes
// run along a line if it is long and contiguous, and otherwise across 16 lines.
#include "softmax.h"

#include "common/conversion.h"
#include "common/subnormals.h"
#include "common/walk.h"
#include "passes.h"

enum {
    SHORT_LINE = 32,   // below this, padding and reducing the lanes cost more than transposing
    FEW_LINES = 8,     // below this, lanes across lines would be mostly empty
    USUAL_TILE = 2048, // floats; more only if a single strip needs it
    MAX_TILE = 32768,
};

typedef struct setting {
    tw_conversion decode, encode;
    tw_exponent exponent;
    uint32_t axis;
    bool across;
    size_t length;      // of a line
    size_t tile_length; // less than that if lines must be cut
    size_t tile_lines;
} setting;

// Part of some lines of a tensor.
typedef struct lines {
    char *data; // element 0 of the first line
    size_t element_size, step, line_step;
    size_t begin, end; // along each line
} lines;

typedef struct tile {
    const setting *how;
    float *scratch;
    size_t lines;
    lines input, output;
} tile;

static size_t whole_groups(size_t count) {
    return (count + TW_GROUP - 1) / TW_GROUP * TW_GROUP;
}

// The floats from one row of a tile to the next. A row is a line, or one element of every line.
static size_t pitch_of(const tile *work) {
    return whole_groups(work->how->across ? work->lines : work->how->tile_length);
}

// Converts `part` to or from scratch, which holds the lines from element `first` on.
static void transfer(const tile *work, const lines *part, size_t first, bool is_load) {
    const setting *how = work->how;
    const size_t count = part->end - part->begin;
    const size_t pitch = pitch_of(work);
    const tw_rows tensor = {part->data + part->begin * part->step, part->element_size,
                            how->across ? part->line_step : part->step,
                            how->across ? part->step : part->line_step};
    float *corner = work->scratch + (part->begin - first) * (how->across ? pitch : 1);
    const tw_rows scratch = {(char *)corner, sizeof(float), sizeof(float), pitch * sizeof(float)};
    const tw_block block = {
        .length = how->across ? work->lines : count,
        .rows = how->across ? count : work->lines,
        .operand_count = 2,
        .operands = {is_load ? scratch : tensor, is_load ? tensor : scratch},
    };
    const tw_conversion *conversion = is_load ? &how->decode : &how->encode;
    tw_map_block(conversion->map.span, conversion, &block);
}

// Loads the lines from element `first` on, as far as fits, and returns the first strip.
static tw_lane_strip load(const tile *work, size_t first) {
    lines part = work->input;
    part.begin = first;
    part.end = tw_smaller(first + work->how->tile_length, part.end);
    const size_t count = part.end - first;
    tw_lane_strip strip = {work->scratch, count, pitch_of(work)};
    if (!work->how->across) {
        const float32x4_t nothing = vdupq_n_f32(-INFINITY);
        const float32x4x4_t padding = {{nothing, nothing, nothing, nothing}};
        for (size_t line = 0; line < work->lines; line++) {
            vst1q_f32_x4(strip.data + line * strip.stride + whole_groups(count) - TW_GROUP,
                         padding);
        }
        strip = (tw_lane_strip){work->scratch, whole_groups(count) / TW_GROUP, TW_GROUP};
    }
    transfer(work, &part, first, true);
    return strip;
}

static void normalize_whole_lines(const tile *work) {
    const setting *how = work->how;
    const size_t strips = how->across ? whole_groups(work->lines) / TW_GROUP : work->lines;
    const size_t advance = how->across ? TW_GROUP : pitch_of(work);
    tw_lane_strip strip = load(work, 0);
    for (size_t i = 0; i < strips; i++, strip.data += advance) {
        tw_lane_values maxima = tw_raise_maxima(strip, tw_same_in_all_lanes(-INFINITY));
        maxima = how->across ? maxima : tw_share_maximum(maxima);
        const tw_lane_values sums =
            tw_exponentiate(strip, how->exponent, maxima, tw_same_in_all_lanes(0));
        tw_divide(strip, how->across ? sums : tw_share_sum(sums));
    }
    transfer(work, &work->output, 0, false);
}

// One strip that is too long for scratch: each pass reads the input again.
static void normalize_in_pieces(const tile *work) {
    const setting *how = work->how;
    tw_lane_values maxima = tw_same_in_all_lanes(-INFINITY);
    for (size_t first = 0; first < how->length; first += how->tile_length) {
        maxima = tw_raise_maxima(load(work, first), maxima);
    }
    maxima = how->across ? maxima : tw_share_maximum(maxima);
    tw_lane_values sums = tw_same_in_all_lanes(0);
    for (size_t first = 0; first < how->length; first += how->tile_length) {
        sums = tw_exponentiate(load(work, first), how->exponent, maxima, sums);
    }
    sums = how->across ? sums : tw_share_sum(sums);
    for (lines part = work->output; part.begin < work->output.end; part.begin = part.end) {
        const tw_lane_strip strip = load(work, part.begin);
        tw_exponentiate(strip, how->exponent, maxima, sums);
        tw_divide(strip, sums);
        part.end = tw_smaller(part.begin + how->tile_length, work->output.end);
        transfer(work, &part, part.begin, false);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_problem *problem = &plan->problem;
    const setting *how = tw_plan_state(plan);
    const uint32_t axis = how->axis;
    const size_t size = tw_type_size(problem->inputs[0].type);
    tw_walk walk;
    tw_walk_lines(&walk, problem, *window, axis);
    tile work = {
        .how = how,
        .scratch = buffers->scratch,
        .input = {NULL, size, problem->inputs[0].strides[axis], walk.step[0], 0, how->length},
        .output = {NULL, size, problem->outputs[0].strides[axis], walk.step[1], window->begin[axis],
                   window->end[axis]},
    };
    do {
        for (size_t row = 0; row < walk.rows; row++) {
            char *input = (char *)buffers->inputs[0] + walk.offset[0] + row * walk.row_step[0];
            char *output = (char *)buffers->outputs[0] + walk.offset[1] + row * walk.row_step[1];
            for (size_t line = 0; line < walk.length; line += how->tile_lines) {
                work.lines = tw_smaller(how->tile_lines, walk.length - line);
                work.input.data = input + line * walk.step[0];
                work.output.data = output + line * walk.step[1];
                if (how->tile_length == how->length) {
                    normalize_whole_lines(&work);
                } else {
                    normalize_in_pieces(&work);
                }
            }
        }
    } while (tw_walk_next(&walk));
}

// Sizes the tiles, given how many lines lie an even step apart, and returns their size in floats.
static size_t plan_tiles(setting *how, size_t line_count, bool is_contiguous) {
    how->across = (how->length < SHORT_LINE || !is_contiguous) &&
                  line_count >= tw_smaller(how->length, FEW_LINES);
    const size_t strip_lines = how->across ? TW_GROUP : 1;
    how->tile_length = tw_smaller(how->length, MAX_TILE / strip_lines);
    const size_t strip = how->across ? TW_GROUP * how->tile_length : whole_groups(how->tile_length);
    const size_t strips = tw_smaller(strip < USUAL_TILE ? USUAL_TILE / strip : 1,
                                     (line_count + strip_lines - 1) / strip_lines);
    how->tile_lines = strips * strip_lines;
    return strips * strip;
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_tensor *input = &plan->problem.inputs[0];
    const tw_softmax_params *params = &plan->problem.params.softmax;
    if (tw_window_is_empty(&plan->window)) {
        return tw_ok();
    }
    setting *how = state;
    how->axis = (uint32_t)(params->axis + (params->axis < 0 ? (int32_t)input->rank : 0));
    how->length = input->shape[how->axis];
    how->encode = tw_conversion_from_f32(&plan->problem.outputs[0]);
    // Steps subtract exactly, so the input's scale joins beta.
    how->decode = tw_conversion_to_f32(input);
    how->decode.factor = 1;
    how->exponent = tw_exponent_for(params->beta, tw_scale_of(input));

    tw_walk walk;
    tw_walk_lines(&walk, &plan->problem, plan->window, how->axis);
    const bool is_contiguous = input->strides[how->axis] == tw_type_size(input->type);
    plan->scratch_size = plan_tiles(how, walk.length, is_contiguous) * sizeof(float);
    return tw_ok();
}

const tw_kernel tw_softmax_lanes = {
    .name = "softmax_lanes",
    .op = &tw_op_softmax,
    .types = TW_REALS_AND_BF16,
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .state_size = sizeof(setting),
    .configure = configure,
    .run = run,
};
