// What generators draw with. Never draw twice in one expression: C leaves the order open.
#pragma once

#include "cases/where.h"

typedef struct tw_draw {
    tw_random random;
    tw_case *c; // starts with its type, and default parameters
    const tw_where *where;
    uint64_t choice; // picks among the predicate's alternatives

    // A few cases of each run are set aside for exhaustive sweeps: their number, or -1.
    int sweep;
    bool large;      // likewise, for tens of thousands of elements
    size_t long_sum; // likewise, for an op that sums: about so many terms, on sparse data; or 0

    // A generator may change these.
    double output_scale;  // what the output's scale is drawn around; 0 means the input's
    uint32_t fit_percent; // how often the output's quantization is fitted to the results instead
    bool keeps_output_quantization; // the generator has set it
} tw_draw;

bool tw_chance(tw_draw *draw, uint32_t percent);
// Both ends included.
size_t tw_between(tw_draw *draw, size_t low, size_t high);
// On a log scale, from 2^low up to 2^high.
float tw_log_uniform(tw_draw *draw, int low, int high);
#define TW_PICK(draw, array) ((array)[tw_between(draw, 0, TW_COUNT(array) - 1)])
// One of a set of TW_TYPE() bits.
tw_type tw_draw_type(tw_draw *draw, uint32_t types);

// Imposes the user's constraints on what has been drawn. Call it before drawing anything that
// depends on an earlier draw.
void tw_pin(tw_draw *draw);

// From 1 to `most`, favouring sizes below, at and above every vector width and unroll.
size_t tw_draw_length(tw_draw *draw, size_t most);
// A number of elements: usually some hundreds, now and then many thousands.
size_t tw_draw_budget(tw_draw *draw);
// Any rank, with about `budget` elements at most, axes of 1, equal axes and at times an axis of 0.
// A large case gets just over 2^16 elements instead.
void tw_draw_shape(tw_draw *draw, tw_tensor *tensor, size_t budget);

float tw_draw_scale(tw_draw *draw, tw_type type);
int32_t tw_draw_zero_point(tw_draw *draw, tw_type type);
// Scale and zero point for an input, of the type of input 0, and the pattern of its data.
void tw_draw_input(tw_draw *draw, size_t input);
// A real parameter that makes sense for a tensor: in its range, on a tie, beyond it or special.
double tw_draw_real(tw_draw *draw, const tw_tensor *tensor);

// A little over `long_sum`.
size_t tw_draw_long_sum(tw_draw *draw);
// Whether a sum of so many terms should get data under which its bound stays narrow. The longer
// it is the likelier, since on other data the bound of a long sum is wider than any of its terms.
bool tw_wants_sparse(tw_draw *draw, size_t terms);
// Gives an input that has been drawn the pattern `sparse`, `peaks` or `signs`, and a quantization
// that suits it. The output's is then fitted to the results.
void tw_draw_sparse(tw_draw *draw, size_t input, tw_pattern pattern);

// Draws the whole of an elementwise op's input: as a sweep of all values if it is the turn of one.
void tw_draw_elementwise(tw_draw *draw);
