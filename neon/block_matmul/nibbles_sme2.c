// Four-bit weights by outer products. NEON quantizes the activations and stores the results,
// outside streaming mode, so the kernel needs neither SVE nor FA64. Below, a vector is a streaming
// one.
//
// A *wide panel* holds a channel in each 32-bit lane: a vector of biases, then for each segment one
// of scales, one of the weights' sums, and two of nibbles for each granule. Expanded to bytes,
// those two are four vectors, each with four terms of every channel.
//
// A *turned band* holds a row in each lane. For each segment it has 16 bytes that begin with the
// number of granules, a vector of scales, one of negated zero points, and four for each granule.
#include "block_matmul.h"
#include "steps.h"

#include "common/sme2.h"
#include "weighted/wide.h"

enum { WORD = 4, HEADER = 16, MOST_TERMS = 16384 };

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
    static const tw_tile_method row_after_row = {.run = WORD, .row_step = 16, .half_step = 8};
    nibble_layer *self = state;
    const tw_status status = tw_block_configure(plan, &self->layer, &row_after_row);
    if (tw_failed(status)) {
        return status;
    }
    self->lanes = tw_streaming_lanes();
    self->panel_bytes = self->vector = self->lanes * WORD;
    self->band_end = self->band = plan->scratch_size;
    for (size_t k = 0, length = 0; k < self->layer.depth; k += length) {
        length = tw_segment_length(&self->layer, k);
        self->panel_bytes += (2 + 2 * tw_count_granules(length)) * self->vector;
        self->band_end += HEADER + (2 + 4 * tw_count_granules(length)) * self->vector;
    }
    const size_t *shape = plan->problem.outputs[0].shape;
    self->sums = self->band_end;
    plan->scratch_size =
        self->sums + tw_smaller(shape[0], TW_BAND_ROWS) * TW_WIDE_PASS * sizeof(float);
    plan->packed_size = tw_count_parts(shape[1], self->lanes) * self->panel_bytes;
    return tw_ok();
}

static void pack_channel(const tw_plan *plan, const tw_buffers *buffers, size_t channel) {
    const nibble_layer *self = tw_plan_state(plan);
    const size_t *strides = plan->problem.inputs[TW_BLOCK_INTEGERS].strides;
    const int8_t *weights = (const int8_t *)buffers->inputs[1] + channel * strides[0];
    const size_t lane = channel % self->lanes;
    uint8_t *to = (uint8_t *)buffers->packed + channel / self->lanes * self->panel_bytes;
    if (plan->problem.inputs[TW_BLOCK_BIAS].rank > 0) {
        ((float *)to)[lane] = tw_read_factor(plan, buffers, TW_BLOCK_BIAS, channel, 0);
    }
    to += self->vector;
    for (size_t k = 0, length = 0; k < self->layer.depth; k += length) {
        length = tw_segment_length(&self->layer, k);
        uint8_t *nibbles = to + 2 * self->vector;
        int32_t sum = 0;
        for (size_t i = 0; i < length; i++) {
            const int8_t weight = weights[(k + i) * strides[1]];
            const size_t place = i / WORD * self->vector + lane * WORD + i % WORD;
            nibbles[place / 2] |= (uint8_t)((weight & 0xf) << place % 2 * TW_NIBBLE_SHIFT);
            sum += weight;
        }
        ((float *)to)[lane] =
            tw_read_factor(plan, buffers, TW_BLOCK_SCALES, channel, k / self->layer.block);
        ((int32_t *)(to + self->vector))[lane] = sum;
        to = nibbles + 2 * tw_count_granules(length) * self->vector;
    }
}

static tw_status pack(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    (void)state;
    if (plan->packed_size > 0) {
        memset(buffers->packed, 0, plan->packed_size);
    }
    for (size_t channel = 0; channel < plan->problem.outputs[0].shape[1]; channel++) {
        pack_channel(plan, buffers, channel);
    }
    return tw_ok();
}

// Moves a tile of four quantized rows into the band, from byte `lane` of each vector on.
static void turn_tile(const nibble_layer *self, const char *tile, char *band, size_t lane) {
    for (const char *end = tile + self->layer.tile_bytes; tile < end;) {
        const tw_segment_header *header = (const tw_segment_header *)tile;
        tile += sizeof *header;
        *(uint32_t *)band = header->granules;
        band += HEADER;
        memcpy(band + lane, header->scales, sizeof header->scales);
        memcpy(band + self->vector + lane, header->minus_zero_points, sizeof header->scales);
        band += 2 * self->vector;
        for (size_t i = 0; i < header->granules; i++, tile += TW_TILE_GRANULE_BYTES) {
            const uint32x4x4_t words = vld4q_u32((const uint32_t *)tile);
            TW_UNROLLED
            for (size_t word = 0; word < 4; word++, band += self->vector) {
                vst1q_u32((uint32_t *)(band + lane), words.val[word]);
            }
        }
    }
}

// `part` is a band's rows, and the channels of a pass. `first` is the channel of the first sum.
static void finish_pass(const tw_plan *plan, const tw_buffers *buffers, const float *sums,
                        tw_window part, size_t first) {
    const nibble_layer *self = tw_plan_state(plan);
    float *panel = (float *)((char *)buffers->scratch + self->layer.sums);
    for (const size_t end = part.end[1]; part.begin[1] < end; part.begin[1] = part.end[1]) {
        const size_t start = part.begin[1] / TW_PANEL * TW_PANEL;
        part.end[1] = tw_smaller(start + TW_PANEL, end);
        for (size_t row = 0; row < part.end[0] - part.begin[0]; row++) {
            vst1q_f32_x4(panel + row * TW_PANEL,
                         vld1q_f32_x4(sums + row * TW_WIDE_PASS + (start - first)));
        }
        tw_block_finish(plan, buffers, panel, &part);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    static const int32_t values[2][16] = {{0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1},
                                          {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    const nibble_layer *self = tw_plan_state(plan);
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_extent of_tensor = params->dynamic_block == TW_WHOLE_TENSOR
                                    ? tw_measure_tensor(plan, buffers)
                                    : (tw_extent){0, 0};
    char *scratch = buffers->scratch;
    nibble_job job = {.band = scratch + self->band,
                      .band_end = scratch + self->band_end,
                      .panel_bytes = self->panel_bytes,
                      .sums = (float *)(scratch + self->sums),
                      .table = values[params->weights == TW_WEIGHTS_U4]};
    // A pass starts where both kinds of panel do.
    const size_t alignment = tw_count_parts(TW_PANEL, self->lanes) * self->lanes;
    for (tw_window part = *window; part.begin[0] < window->end[0]; part.begin[0] = part.end[0]) {
        job.count =
            tw_smaller(window->end[0] - part.begin[0], tw_smaller(self->lanes, TW_BAND_ROWS));
        part.end[0] = part.begin[0] + job.count;
        tw_stage_band(plan, buffers, part.begin[0], job.count, of_tensor);
        for (size_t row = 0; row < job.count; row += TW_TILE_ROWS) {
            turn_tile(self,
                      scratch + self->layer.work + row / TW_TILE_ROWS * self->layer.tile_bytes,
                      scratch + self->band, row * WORD);
        }
        for (part.begin[1] = window->begin[1]; part.begin[1] < window->end[1];
             part.begin[1] = part.end[1]) {
            const size_t first = part.begin[1] / alignment * alignment;
            part.end[1] = tw_smaller(first + TW_WIDE_PASS, window->end[1]);
            job.panels = (const char *)buffers->packed + first / self->lanes * self->panel_bytes;
            job.channels = part.end[1] - first;
            tw_nibble_products(&job);
            finish_pass(plan, buffers, job.sums, part, first);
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
