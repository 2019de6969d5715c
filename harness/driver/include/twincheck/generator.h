// What an op may add to the drawing and shrinking of its cases. See docs/your-ops.md.
// Never draw twice in one expression: C leaves the order open, and a seed must mean one case.
#pragma once

#include <twincheck/pattern.h>
#include <twincheck/problem.h>

TW_BEGIN_C

typedef struct tw_draw {
    tw_problem *problem;  // starts with input 0's type, and default parameters
    tw_pattern *patterns; // of each input's data
    bool *present;        // of each optional input

    // A few cases of each run are set aside for exhaustive sweeps: their number, or -1.
    int sweep;
    bool large;      // likewise, for tens of thousands of elements
    size_t long_sum; // likewise, for an op that sums: about so many terms, on sparse data; or 0
    // Likewise, for a case shaped like a layer of a real network, large on several axes at once:
    // about the most multiply-adds that it may have, which is 2^18 or more; or 0.
    size_t layer;

    // A generator may change these.
    double output_scale;  // what an output's scale is drawn around; 0 means the input's
    uint32_t fit_percent; // how often an output's quantization is fitted to the results instead
    bool keeps_output_quantization; // the generator has set it

    struct tw_draw_state *state; // twincheck's own
} tw_draw;

// The shrinker has made an input smaller along one axis.
typedef struct tw_cut {
    size_t input; // for an op without inputs, 0 stands for the output
    uint32_t axis;
    size_t extent;          // of the axis before the cut
    size_t begin, end;      // what remains
    bool drops_axis;        // the axis has extent 1, and goes
    bool output_keeps_rank; // the case has gaps in output 0, or splits it
} tw_cut;

// Every member is optional.
typedef struct tw_generator {
    // Draws the parameters and the inputs; the default is tw_draw_from_description. The outputs'
    // quantization, a `clamp` and the placement are drawn afterwards, for every op alike. An
    // invalid draw is thrown away.
    void (*draw)(tw_draw *draw);
    // Changes what must change with a cut, beyond the shapes that the description ties together.
    void (*follow)(tw_problem *problem, const tw_cut *cut);
    // Changes the inputs' values that the op does not allow, and leaves all others alone. They are
    // dense, with null for an absent input. Stored case lines depend on what it does.
    void (*constrain)(const tw_problem *problem, void *const inputs[]);
    // How many of the first 2,000 cases are layers, up to a third; the default is 24.
    uint32_t layers;
} tw_generator;

// The default generator is these three steps. A generator may use any, and change what they drew.
void tw_draw_from_description(tw_draw *draw);
void tw_draw_parameters(tw_draw *draw); // and which inputs exist, with their types
void tw_draw_shapes(tw_draw *draw);
void tw_draw_data(tw_draw *draw); // the patterns and the quantization of all inputs

// Imposes `--where`, and the kernel's `where`, on what has been drawn. Call it before drawing
// anything that depends on an earlier draw.
void tw_pin(tw_draw *draw);
// Changes the other inputs' shapes to agree with this one's, as the description ties them.
void tw_tie_to(tw_draw *draw, size_t input);

bool tw_chance(tw_draw *draw, uint32_t percent);
// Both ends included.
size_t tw_between(tw_draw *draw, size_t low, size_t high);
#define TW_PICK(draw, array) ((array)[tw_between(draw, 0, TW_COUNT(array) - 1)])
// From 0 up to 1.
double tw_uniform(tw_draw *draw);
// On a log scale, from 2^low up to 2^high.
float tw_log_uniform(tw_draw *draw, int low, int high);
// One of a set of TW_TYPE() bits.
tw_type tw_draw_type(tw_draw *draw, uint32_t types);

// From 1 to `most`, favouring sizes below, at and above every vector width and unroll.
size_t tw_draw_length(tw_draw *draw, size_t most);
// A number of elements: usually some hundreds, now and then many thousands.
size_t tw_draw_budget(tw_draw *draw);
// Any rank, with about `budget` elements at most, axes of 1, equal axes and at times an axis of 0.
// A large case gets just over 2^16 elements instead, and a layer the activations of a network.
void tw_draw_shape(tw_draw *draw, tw_tensor *tensor, size_t budget);

// For a layer: one of `count` choices, from 0. The layers of a run go through every combination of
// their first choices before any comes again, whatever the seed, so make the weightiest first.
// In other cases it is a plain draw.
size_t tw_take_turn(tw_draw *draw, size_t count);
#define TW_TAKE_TURN(draw, array) ((array)[tw_take_turn(draw, TW_COUNT(array))])
// From `least` to `most`: most often a multiple of 4, 8, 16 or 64, and otherwise beside one.
size_t tw_draw_channels(tw_draw *draw, size_t least, size_t most);
// About the most elements that a layer's tensor may have, since each costs many multiply-adds.
size_t tw_layer_elements(const tw_draw *draw);

float tw_draw_scale(tw_draw *draw, tw_type type);
int32_t tw_draw_zero_point(tw_draw *draw, tw_type type);
// The pattern of an input's data, and its scale and zero point.
void tw_draw_input(tw_draw *draw, size_t input);
// Gives quantized weights, whose shape is final, a scale for each channel round the one they have.
void tw_draw_channel_scales(tw_draw *draw, size_t input);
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
// So many sweeps in a row differ only in their type, so let `sweep / TW_SWEPT_TYPES` pick the rest.
enum { TW_SWEPT_TYPES = 5 };
void tw_draw_elementwise(tw_draw *draw);

// For `follow`, on the problem that it was given: cuts another input, with its values.
void tw_make_cut(tw_problem *problem, const tw_cut *cut);
void tw_keep_range(tw_problem *problem, size_t input, uint32_t axis, size_t begin, size_t end);
// Removes `count` items from a list.
void tw_remove_items(size_t *items, uint32_t *length, uint32_t first, uint32_t count);

TW_END_C
