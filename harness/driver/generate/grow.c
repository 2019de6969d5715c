#include "grow.h"

#include "cases/operands.h"
#include "draw.h"

#include <math.h>

// What gets more than its share of the work.
typedef enum emphasis { EVEN, HUGE_OUTPUT, ONE_LONG_AXIS, UNEVEN, EMPHASIS_COUNT } emphasis;

typedef struct axis {
    size_t input;
    uint32_t index;
    double share;   // extents grow in proportion to this; 0 once the axis has stopped
    bool is_summed; // it has grown, and output 0 has not
} axis;

typedef struct size {
    double work;
    size_t outputs, largest; // elements of output 0, and of any one tensor
} size;

static tw_tensor *tensor_of(const tw_draw *draw, const axis *along) {
    return along->input == 0 ? tw_case_subject(draw->state->c)
                             : &draw->problem->inputs[along->input];
}

static size_t extent_of(const tw_draw *draw, const axis *along) {
    return tensor_of(draw, along)->shape[along->index];
}

// False if the draw is invalid.
static bool measure(const tw_draw *draw, size *found) {
    tw_case trial;
    const bool valid = tw_finish_copy(draw, &trial);
    *found = (size){valid ? tw_case_work(&trial) : 0, tw_tensor_count(trial.problem.outputs), 0};
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const size_t count = tw_tensor_count(tw_problem_tensor(&trial.problem, slot));
        found->largest = count > found->largest ? count : found->largest;
    }
    tw_case_free(&trial);
    return valid;
}

// Leaves the case as it was if that would make it invalid or too large.
static bool set_extent(tw_draw *draw, const axis *along, size_t extent, const size *most,
                       size *now) {
    const tw_problem before = *draw->problem;
    tensor_of(draw, along)->shape[along->index] = extent;
    tw_tie_to(draw, along->input);
    tw_pin(draw);
    size after;
    const bool fits = extent_of(draw, along) == extent && measure(draw, &after) &&
                      after.work <= most->work && after.largest <= most->largest;
    if (fits) {
        *now = after;
    } else {
        *draw->problem = before;
    }
    return fits;
}

// In a tensor of many axes the innermost holds channels, and the outermost of input 0 is a batch.
static size_t list_axes(tw_draw *draw, emphasis large, axis axes[]) {
    size_t count = 0;
    for (size_t input = 0; input < TW_INPUT_LIMIT; input++) {
        const bool is_free = tw_keys_of(draw->problem->op)->shapes[input] != NULL &&
                             (input == 0 || tw_case_has_input(draw->state->c, input));
        const uint32_t rank = is_free ? tensor_of(draw, &(axis){.input = input})->rank : 0;
        for (uint32_t index = 0; index < rank; index++) {
            const bool is_batch = input == 0 && index == 0 && rank > 2;
            const bool is_channels = rank > 3 && (index + 1 == rank || index == 0);
            const double share = is_batch ? 1.0 / 32 : is_channels ? 2 : 1;
            const double chance = large == UNEVEN ? tw_log_uniform(draw, -2, 3) : 1;
            axes[count++] = (axis){input, index, share * chance, false};
        }
    }
    return count;
}

// The axis that is furthest behind its share; null if all have stopped.
static axis *next_axis(const tw_draw *draw, axis axes[], size_t count) {
    axis *next = NULL;
    double least = INFINITY;
    for (axis *each = axes; each < axes + count; each++) {
        if (each->share > 0 && (double)extent_of(draw, each) / each->share < least) {
            least = (double)extent_of(draw, each) / each->share;
            next = each;
        }
    }
    return next;
}

// Tries steps of about a half, to extents on and beside multiples, and in the end a smaller one.
static bool lengthen(tw_draw *draw, const axis *along, const size *most, size *now) {
    const size_t extent = extent_of(draw, along);
    const size_t far = tw_draw_channels(draw, extent + extent / 4 + 1, extent + extent / 2 + 2);
    return set_extent(draw, along, far, most, now) ||
           set_extent(draw, along, 2 * extent, most, now) ||
           set_extent(draw, along, (extent + extent / 16) / 4 * 4 + 4, most, now);
}

static void shorten_all(tw_draw *draw, axis axes[], size_t count, size *now) {
    const size any = {INFINITY, SIZE_MAX, SIZE_MAX};
    for (axis *each = axes; each < axes + count; each++) {
        const size_t extent = extent_of(draw, each);
        for (size_t least = 1; least <= 16 && (least < extent || extent == 0); least *= 2) {
            if (set_extent(draw, each, least, &any, now)) {
                break;
            }
        }
    }
    for (axis *each = axes; each < axes + count; each++) {
        const tw_problem before = *draw->problem;
        size longer = *now;
        each->is_summed = set_extent(draw, each, 2 * extent_of(draw, each), &any, &longer) &&
                          longer.outputs == now->outputs;
        *draw->problem = before;
    }
}

void tw_grow_into_layer(tw_draw *draw) {
    const emphasis large = (emphasis)tw_take_turn(draw, EMPHASIS_COUNT);
    axis axes[TW_INPUT_LIMIT * TW_MAX_RANK];
    const size_t count = list_axes(draw, large, axes);
    size now;
    if (!measure(draw, &now) || count == 0) {
        return;
    }
    shorten_all(draw, axes, count, &now);
    axis *longest = &axes[tensor_of(draw, axes)->rank - 1];
    for (axis *each = axes; each < axes + count; each++) {
        longest = each->is_summed && each->input == 0 ? each : longest;
        each->share /= each->is_summed && large == HUGE_OUTPUT ? 64 : 1;
    }
    const bool is_roomy = large == HUGE_OUTPUT || large == ONE_LONG_AXIS;
    const size most = {3 * (double)draw->layer, 0, is_roomy ? 90000 : tw_layer_elements(draw)};
    if (large == ONE_LONG_AXIS) {
        set_extent(draw, longest, tw_draw_channels(draw, 4097, 4352), &most, &now);
    }
    for (axis *next; (next = next_axis(draw, axes, count)) != NULL;) {
        next->share = lengthen(draw, next, &most, &now) ? next->share : 0;
    }
}
