// Four-bit weights by outer products. NEON quantizes the activations and stores the results,
// outside streaming mode, so the kernel needs neither SVE nor FA64. Below, a vector is a streaming
// one.
//
// Packed memory starts with the tables of layout.h. Each *wide panel* after them holds a channel in
// each 32-bit lane: a vector of biases, then for each segment one of scales, one of the weights'
// sums, and two of nibbles for each granule. Expanded to bytes, those two are four vectors, each
// with four terms of every channel.
//
// A *turned band* holds a row in each lane. For each segment it has 16 bytes that begin with the
// number of granules, a vector of scales, one of negated zero points, and four for each granule.
#include "block_matmul.h"
#include "steps.h"

#include "common/sme2.h"
#include "weighted/wide.h"

enum { WORD = 4, HEADER = 16, MOST_TERMS = 16384, MOST_ROWS = TW_BAND_ROWS / 2 };

// Assembly knows the order of these members.
typedef struct nibble_job {
    const char *band, *band_end;
    size_t count; // of rows
    const char *panels;
    size_t panel_bytes;
    size_t channels;      // from 1 to TW_WIDE_PASS
    float *sums;          // TW_WIDE_PASS for each row
    const int32_t *table; // what each nibble stands for
} nibble_job;

void tw_nibble_products(const nibble_job *job);

typedef struct nibble_layer {
    tw_block_layer layer; // first, for the steps that the NEON variants share
    size_t lanes, vector; // the latter in bytes
    size_t panel_bytes;
    size_t band, band_end, sums; // in scratch
} nibble_layer;

static tw_status validate(const tw_problem *problem) {
    const tw_block_matmul_params *params = tw_params_of(problem);
    if (tw_weight_bits(params->weights) > 4 || problem->inputs[TW_BLOCK_OFFSETS].rank > 0) {
        return tw_decline("weights must have at most four bits, and no offsets");
    }
    if (params->dynamic == TW_DYNAMIC_NONE) {
        return tw_decline("integer products need quantized activations");
    }
    return problem->inputs[0].shape[1] <= MOST_TERMS
               ? tw_ok()
               : tw_decline("a sum may have at most 16,384 terms");
}

static tw_status configure(tw_plan *plan, void *state) {
    static const tw_block_method only_fours = {.chunk = MOST_TERMS, .fewest_rows = 1};
    nibble_layer *self = state;
    const tw_status status = tw_block_configure(plan, &self->layer, &only_fours);
    if (tw_failed(status)) {
        return status;
    }
    self->lanes = tw_streaming_lanes();
    self->vector = self->lanes * WORD;
    const size_t segments = self->layer.segment_count;
    const size_t granules = self->layer.granule_count;
    self->panel_bytes = (1 + 2 * segments + 2 * granules) * self->vector;
    self->band = plan->scratch_size;
    self->band_end = self->band + segments * HEADER + (2 * segments + 4 * granules) * self->vector;
    const size_t *shape = plan->problem.outputs[0].shape;
    self->sums = self->band_end;
    plan->scratch_size =
        self->sums + tw_smaller(shape[0], MOST_ROWS) * TW_WIDE_PASS * sizeof(float);
    plan->packed_size =
        self->layer.packed.panels + tw_count_parts(shape[1], self->lanes) * self->panel_bytes;
    return tw_ok();
}

static void pack_channel(const tw_plan *plan, const tw_buffers *buffers, const tw_segment *segments,
                         size_t channel) {
    const nibble_layer *self = tw_plan_state(plan);
    const size_t *strides = plan->problem.inputs[TW_BLOCK_INTEGERS].strides;
    const int8_t *weights = (const int8_t *)buffers->inputs[1] + channel * strides[0];
    const size_t lane = channel % self->lanes;
    uint8_t *to = (uint8_t *)buffers->packed + self->layer.packed.panels +
                  channel / self->lanes * self->panel_bytes;
    if (plan->problem.inputs[TW_BLOCK_BIAS].rank > 0) {
        ((float *)to)[lane] = tw_read_factor(plan, buffers, TW_BLOCK_BIAS, channel, 0);
    }
    to += self->vector;
    for (size_t k = 0; k < self->layer.depth; k += segments++->terms) {
        uint8_t *nibbles = to + 2 * self->vector;
        int32_t sum = 0;
        for (size_t i = 0; i < segments->terms; i++) {
            const int8_t weight = weights[(k + i) * strides[1]];
            const size_t place = i / WORD * self->vector + lane * WORD + i % WORD;
            nibbles[place / 2] |= (uint8_t)((weight & 0xf) << place % 2 * TW_NIBBLE_SHIFT);
            sum += weight;
        }
        ((float *)to)[lane] =
            tw_read_factor(plan, buffers, TW_BLOCK_SCALES, channel, k / self->layer.block);
        ((int32_t *)(to + self->vector))[lane] = sum;
        to = nibbles + 2 * self->vector * segments->granules;
    }
}

static tw_status pack(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    if (plan->packed_size == 0) {
        return tw_ok();
    }
    memset(buffers->packed, 0, plan->packed_size);
    const tw_segment *segments = tw_write_tables(state, buffers->packed);
    for (size_t channel = 0; channel < plan->problem.outputs[0].shape[1]; channel++) {
        pack_channel(plan, buffers, segments, channel);
    }
    return tw_ok();
}

// Moves a tile of four quantized rows into the band, from byte `lane` of each vector on.
static void turn_tile(const nibble_layer *self, const tw_segment *segments, const char *tile,
                      char *band, size_t lane) {
    for (size_t i = 0; i < self->layer.segment_count; i++) {
        const uint32x4x4_t header = vld1q_u32_x4((const uint32_t *)tw_take(&tile, sizeof header));
        *(uint32_t *)band = segments[i].granules;
        band += HEADER;
        vst1q_u32((uint32_t *)(band + lane), header.val[TW_SEGMENT_SCALE]);
        vst1q_u32((uint32_t *)(band + self->vector + lane), header.val[TW_MINUS_ZERO_POINT]);
        band += 2 * self->vector;
        for (size_t half = 0; half < 2 * (size_t)segments[i].granules; half++) {
            const uint32x4x2_t words = vld2q_u32((const uint32_t *)tw_take(&tile, sizeof words));
            vst1q_u32((uint32_t *)(band + lane), words.val[0]);
            vst1q_u32((uint32_t *)(band + self->vector + lane), words.val[1]);
            band += 2 * self->vector;
        }
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    static const int32_t values[2][16] = {{0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1},
                                          {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    const nibble_layer *self = tw_plan_state(plan);
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    tw_band staged = tw_begin_bands(plan, buffers);
    char *scratch = buffers->scratch;
    nibble_job job = {.band = scratch + self->band,
                      .band_end = scratch + self->band_end,
                      .panel_bytes = self->panel_bytes,
                      .sums = (float *)(scratch + self->sums),
                      .table = values[params->weights == TW_WEIGHTS_U4]};
    // A pass starts where both kinds of panel do.
    const size_t alignment = tw_count_parts(TW_PANEL, self->lanes) * self->lanes;
    for (tw_window part = *window; part.begin[0] < window->end[0]; part.begin[0] = part.end[0]) {
        job.count = tw_smaller(window->end[0] - part.begin[0], tw_smaller(self->lanes, MOST_ROWS));
        part.end[0] = part.begin[0] + job.count;
        tw_stage_band(plan, buffers, part.begin[0], job.count, &staged);
        for (size_t row = 0; row < job.count; row += TW_TILE_ROWS) {
            turn_tile(self, staged.segments,
                      scratch + self->layer.scratch.tiles + row * self->layer.row_bytes,
                      scratch + self->band, row * WORD);
        }
        for (part.begin[1] = window->begin[1]; part.begin[1] < window->end[1];
             part.begin[1] = part.end[1]) {
            const size_t first = part.begin[1] / alignment * alignment;
            part.end[1] = tw_smaller(first + TW_WIDE_PASS, window->end[1]);
            job.panels = (const char *)buffers->packed + self->layer.packed.panels +
                         first / self->lanes * self->panel_bytes;
            job.channels = part.end[1] - first;
            tw_nibble_products(&job);
            float *panel = job.sums + (part.begin[1] / TW_PANEL * TW_PANEL - first);
            tw_block_finish(plan, buffers, (tw_pass_sums){panel, TW_WIDE_PASS, TW_PANEL}, &part);
        }
    }
}

// A few rows leave most of each outer product empty.
static bool yields(const tw_problem *problem) {
    const size_t *shape = problem->outputs[0].shape;
    return tw_streaming_lanes() < 8 || shape[0] < 8 || shape[1] < 64;
}

const tw_kernel tw_block_matmul_int4_sme2 = {
    .name = "block_matmul_int4_sme2",
    .op = &tw_op_block_matmul,
    .types = TW_F32_F16_BF16,
    .features = TW_CPU_SME | TW_CPU_SME2,
    .state_size = sizeof(nibble_layer),
    .validate = validate,
    .configure = configure,
    .prepare = pack,
    .run = run,
    .yields = yields,
};
