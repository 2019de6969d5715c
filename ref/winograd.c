// Along one axis, F(m, r) gets m outputs of an r-tap filter g from m + r - 1 inputs d:
//
//     y[i] = sum over p of A[i][p] * (sum over j of G[p][j] * g[j]) * (sum over l of B[p][l] *
//     d[l])
//
// Each product g[j] * d[l] therefore reaches y[i] along paths whose magnitudes add up to the sum
// over p of |A[i][p] * G[p][j] * B[p][l]|, although most of them cancel. That is the weight of its
// rounding errors. It depends on the interpolation points, but not on how the rows are scaled.
// Two axes multiply. Since a tile may start anywhere, each product gets its largest weight.
#include "winograd.h"

#include <twincheck/sum.h>

enum { BATCH, HEIGHT, WIDTH, CHANNELS };

// A tile of n inputs interpolates at the first n - 1 of these, and at infinity.
static const double points[] = {0, 1, -1, 2, -2, 0.5, -0.5};
enum { MAX_TILE = TW_COUNT(points) + 1, CHANNEL_BLOCK = 64 };

typedef struct transform {
    double a[MAX_TILE][MAX_TILE], g[MAX_TILE][MAX_TILE], b[MAX_TILE][MAX_TILE];
} transform;

// What holds along one axis for every tile size that the contract allows.
typedef struct tiling {
    size_t before, span; // a tile lies among `span` inputs, from `before` the window on
    size_t taps;         // that have weights of their own; 1 where there are no tiles
    double weights[MAX_TILE][2 * MAX_TILE]; // of those taps with those inputs
    double roundings;                       // on the way through the three transforms
    double a_gain, g_gain, b_gain;          // how much each can magnify its operands
    double path_gain;                       // and all three together, for one tap
    double g_loss, b_loss, path_loss; // how much they can shrink one, with A's share moved to G
} tiling;

// The inputs of one channel that may share a tile with an output's window.
typedef struct surroundings {
    double weighted[MAX_TILE][MAX_TILE]; // their magnitudes, for each tap
    double largest;                      // infinite if one is not finite
    double least;                        // of those that are not 0
} surroundings;

// For one output, over the input channels.
typedef struct totals {
    double magnitude;              // of all paths
    double products;               // of the largest input and the filter's magnitude
    double operands;               // those two, and 1
    double input, filter;          // the largest of each
    double least_input, least_tap; // of those that are not 0
    size_t channels;               // in which neither is 0
} totals;

// Lagrange interpolation. B's row for a point holds the polynomial with the other points as roots.
static transform interpolate(size_t m, size_t r) {
    const size_t finite = m + r - 2;
    transform made = {0};
    for (size_t p = 0; p <= finite; p++) {
        double *polynomial = made.b[p];
        double at_point = 1;
        polynomial[0] = 1;
        for (size_t q = 0; q < finite; q++) {
            for (size_t l = finite + 1; q != p && l-- > 0;) {
                polynomial[l] = (l > 0 ? polynomial[l - 1] : 0) - points[q] * polynomial[l];
            }
            at_point *= q != p && p < finite ? points[p] - points[q] : 1;
        }
        for (size_t power = 0; p < finite && power < MAX_TILE; power++) {
            made.a[power][p] = power < m ? pow(points[p], (double)power) : 0;
            made.g[p][power] = power < r ? pow(points[p], (double)power) / at_point : 0;
        }
    }
    made.a[m - 1][finite] = made.g[finite][r - 1] = 1;
    return made;
}

static double gain(const double matrix[MAX_TILE][MAX_TILE]) {
    double largest = 0;
    for (size_t row = 0; row < MAX_TILE; row++) {
        double sum = 0;
        for (size_t column = 0; column < MAX_TILE; column++) {
            sum += fabs(matrix[row][column]);
        }
        largest = fmax(largest, sum);
    }
    return largest;
}

// The lesser of the two, unless the second is 0.
static double least_of(double least, double size) {
    return size > 0 && size < least ? size : least;
}

static void note_losses(tiling *axis, const transform *t) {
    for (size_t p = 0; p < MAX_TILE; p++) {
        double a = 1;
        double g = 1;
        double b = 1;
        for (size_t i = 0; i < MAX_TILE; i++) {
            a = least_of(a, fabs(t->a[i][p]));
            g = least_of(g, fabs(t->g[p][i]));
            b = least_of(b, fabs(t->b[p][i]));
        }
        axis->g_loss = fmin(axis->g_loss, a * g);
        axis->b_loss = fmin(axis->b_loss, b);
        axis->path_loss = fmin(axis->path_loss, a * g * b);
    }
}

static void allow_tile(tiling *axis, size_t m, size_t r) {
    const size_t n = m + r - 1;
    const transform t = interpolate(m, r);
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < r; j++) {
            double paths = 0;
            for (size_t l = 0; l < n; l++) {
                double weight = 0;
                for (size_t p = 0; p < n; p++) {
                    weight += fabs(t.a[i][p] * t.g[p][j] * t.b[p][l]);
                }
                // The points' reciprocals give the mirror image.
                const size_t at = axis->before + l - i;
                axis->weights[j][at] = axis->weights[r - 1 - j][axis->span - 1 - at] =
                    fmax(axis->weights[j][at], weight);
                paths += weight;
            }
            axis->path_gain = fmax(axis->path_gain, paths);
        }
    }
    // A row of G has r terms, one of B at most n - 2 or 2, and one of A n - 1. Each coefficient
    // may be rounded too.
    axis->roundings = (double)((r + 1) + (n > 4 ? n - 1 : 3) + n);
    axis->a_gain = fmax(axis->a_gain, gain(t.a));
    axis->g_gain = fmax(axis->g_gain, gain(t.g));
    axis->b_gain = fmax(axis->b_gain, gain(t.b));
    note_losses(axis, &t);
}

// False if the filter is too short or too long for any tile. The span is then the window's.
static bool plan_tiling(tiling *axis, size_t most_outputs, size_t r) {
    const bool tiles = r > 1 && r < MAX_TILE;
    const size_t fitting = tiles ? MAX_TILE + 1 - r : 1;
    const size_t most = most_outputs < fitting ? most_outputs : fitting;
    *axis = (tiling){.before = most - 1,
                     .span = 2 * (most - 1) + r,
                     .taps = most > 1 ? r : 1,
                     .a_gain = 1,
                     .g_gain = 1,
                     .b_gain = 1,
                     .path_gain = 1,
                     .g_loss = 1,
                     .b_loss = 1,
                     .path_loss = 1};
    for (size_t m = 2; m <= most; m++) {
        allow_tile(axis, m, r);
    }
    axis->roundings = most > 1 ? axis->roundings : (double)r;
    return most > 1;
}

static double weight_of(const tiling *axis, size_t tap, size_t index) {
    return axis->taps > 1 ? axis->weights[tap][index] : 1;
}

static double size_of(double real) {
    return isnan(real) ? INFINITY : fabs(real);
}

static surroundings survey(const tw_ref_job *job, const tiling axes[2], const size_t pixel[3],
                           size_t channel) {
    const tw_conv2d_params *params = &job->problem->params.conv2d;
    const size_t *shape = job->problem->inputs[0].shape;
    surroundings found = {.least = INFINITY};
    for (size_t row = 0; row < axes[TW_Y].span; row++) {
        // A coordinate before the input wraps round to a huge one.
        const size_t y = pixel[HEIGHT] + (row - axes[TW_Y].before) * params->dilation[TW_Y] -
                         params->pad[TW_TOP];
        double across[MAX_TILE] = {0};
        for (size_t column = 0; y < shape[HEIGHT] && column < axes[TW_X].span; column++) {
            const size_t x = pixel[WIDTH] + (column - axes[TW_X].before) * params->dilation[TW_X] -
                             params->pad[TW_LEFT];
            if (x < shape[WIDTH]) {
                const size_t at = (pixel[BATCH] * shape[HEIGHT] + y) * shape[WIDTH] + x;
                const double size = size_of(job->inputs[0][at * shape[CHANNELS] + channel]);
                for (size_t tap = 0; tap < axes[TW_X].taps; tap++) {
                    across[tap] += size * weight_of(&axes[TW_X], tap, column);
                }
                found.largest = size > found.largest ? size : found.largest;
                found.least = least_of(found.least, size);
            }
        }
        for (size_t down = 0; down < axes[TW_Y].taps; down++) {
            for (size_t tap = 0; tap < axes[TW_X].taps; tap++) {
                found.weighted[down][tap] += across[tap] * weight_of(&axes[TW_Y], down, row);
            }
        }
    }
    return found;
}

static void add_channel(const tw_ref_job *job, const tiling axes[2], totals *sum,
                        const surroundings *inputs, size_t output, size_t channel) {
    const size_t *shape = job->problem->inputs[1].shape;
    size_t index = output * shape[HEIGHT] * shape[WIDTH] * shape[CHANNELS] + channel;
    double filter = 0;
    double magnitude = 0;
    for (size_t y = 0; y < shape[HEIGHT]; y++) {
        const double *weighted = inputs->weighted[axes[TW_Y].taps > 1 ? y : 0];
        for (size_t x = 0; x < shape[WIDTH]; x++, index += shape[CHANNELS]) {
            const double size = size_of(job->inputs[1][index]);
            filter += size;
            sum->least_tap = least_of(sum->least_tap, size);
            magnitude += size * weighted[axes[TW_X].taps > 1 ? x : 0];
        }
    }
    sum->input = inputs->largest > sum->input ? inputs->largest : sum->input;
    sum->least_input = least_of(sum->least_input, inputs->least);
    sum->filter = filter > sum->filter ? filter : sum->filter;
    if (inputs->largest > 0 && filter > 0) {
        sum->magnitude += magnitude;
        sum->products += inputs->largest * filter;
        sum->operands += 1 + inputs->largest + filter;
        sum->channels++;
    }
}

// Whether no path falls below the normal numbers. What is subnormal then comes of cancellation, and
// errs by no more than the rounding of the paths that cancelled.
static bool stays_normal(const tiling axes[2], const totals *sum, double least_normal) {
    const double inputs = sum->least_input * axes[TW_Y].b_loss * axes[TW_X].b_loss;
    const double taps = sum->least_tap * axes[TW_Y].g_loss * axes[TW_X].g_loss;
    const double products =
        sum->least_input * sum->least_tap * axes[TW_Y].path_loss * axes[TW_X].path_loss;
    return fmin(fmin(inputs, taps), products) >= least_normal;
}

static void widen(const tw_ref_job *job, const tiling axes[2], const totals *sum, size_t output,
                  size_t index) {
    const tw_ref_precision *precision = &job->precision;
    const double a_gain = axes[TW_Y].a_gain * axes[TW_X].a_gain;
    const double g_gain = axes[TW_Y].g_gain * axes[TW_X].g_gain;
    const double b_gain = axes[TW_Y].b_gain * axes[TW_X].b_gain;
    const double path_gain = axes[TW_Y].path_gain * axes[TW_X].path_gain;
    const double gains = a_gain * g_gain * b_gain;
    const double bias = job->inputs[2] != NULL ? size_of(job->inputs[2][output]) : 0;
    // The sum over channels, the conversions of both operands, and the bias.
    const double k = axes[TW_Y].roundings + axes[TW_X].roundings + (double)sum->channels + 3;
    const double growth = expm1(k * precision->unit);
    const double reach =
        fmax(fmax(b_gain * sum->input, g_gain * sum->filter), path_gain * sum->products + bias);
    if (reach * (1 + growth) > precision->largest) {
        job->outputs[0].flags[index] |= TW_REF_NOT_JUDGED;
        return;
    }
    // What underflows in one transform is magnified by the other operand and the later transforms.
    const double underflow =
        fmax(stays_normal(axes, sum, precision->least_normal) ? 0 : precision->underflow,
             fmax(precision->flushed, precision->flushed_input));
    job->outputs[0].bound[index] +=
        growth * (sum->magnitude + bias) + k * underflow * gains * sum->operands;
    job->outputs[0].flags[index] &= (uint8_t)~TW_REF_EXACT_MATH;
}

// Output channels of one group share their surroundings, so they go a block at a time.
static void widen_pixel(const tw_ref_job *job, const tiling axes[2], const size_t pixel[3],
                        size_t first_index) {
    const size_t *filter = job->problem->inputs[1].shape;
    const size_t per_group = filter[0] / job->problem->params.conv2d.groups;
    for (size_t first = 0, count = 0; first < filter[0]; first += count) {
        const size_t left = per_group - first % per_group;
        count = left < CHANNEL_BLOCK ? left : CHANNEL_BLOCK;
        totals sums[CHANNEL_BLOCK];
        for (size_t i = 0; i < count; i++) {
            sums[i] = (totals){.least_input = INFINITY, .least_tap = INFINITY};
        }
        for (size_t channel = 0; channel < filter[CHANNELS]; channel++) {
            const surroundings inputs =
                survey(job, axes, pixel, first / per_group * filter[CHANNELS] + channel);
            for (size_t i = 0; i < count; i++) {
                add_channel(job, axes, &sums[i], &inputs, first + i, channel);
            }
        }
        for (size_t i = 0; i < count; i++) {
            widen(job, axes, &sums[i], first + i, first_index + first + i);
        }
    }
}

void tw_ref_allow_winograd(const tw_ref_job *job) {
    const size_t *stride = job->problem->params.conv2d.stride;
    const size_t *filter = job->problem->inputs[1].shape;
    const size_t *shape = job->problem->outputs[0].shape;
    const size_t most = job->contract->winograd;
    if (most < 2 || stride[TW_Y] > 1 || stride[TW_X] > 1 || tw_ref_new_sum(job).in_integers) {
        return;
    }
    tiling axes[2];
    const bool down = plan_tiling(&axes[TW_Y], most, filter[HEIGHT]);
    const bool across = plan_tiling(&axes[TW_X], most, filter[WIDTH]);
    for (size_t i = 0; (down || across) && i < job->count / shape[CHANNELS]; i++) {
        const size_t pixel[] = {i / shape[WIDTH] / shape[HEIGHT], i / shape[WIDTH] % shape[HEIGHT],
                                i % shape[WIDTH]};
        widen_pixel(job, axes, pixel, i * shape[CHANNELS]);
    }
}
