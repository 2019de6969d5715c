// fully_connected in qs8 with the DSP extension, which multiplies pairs of 16-bit numbers. Prepare
// packs the weights' sums, and run widens each input row into scratch.
#include "../fault_set.h"

#include <arm_acle.h>
#include <math.h>
#include <string.h>

static const char row_on_stack[] = "stack_overflow.row_buffer";
static const char reads_absent_bias[] = "option_skipped.absent_bias_read";
static const char no_odd_term[] = "tail_dropped.odd_term";
static const char weights_in_pairs[] = "overread.weights_in_pairs";
static const char sums_in_pairs[] = "workspace.run_past_packed";
static const char scratch_in_bytes[] = "workspace.scratch_counted_in_bytes";
static const char pad_left_stale[] = "dirty_state.pad_not_written";
static const char leaves_interrupts_off[] = "abi_clobber.interrupts_masked";

static size_t padded_depth(const tw_plan *plan) {
    return tw_round_up_to(plan->problem.inputs[0].shape[1], 2);
}

static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    plan->packed_size = plan->problem.inputs[1].shape[0] * sizeof(int64_t);
    plan->scratch_size =
        padded_depth(plan) * (tw_fault_of(plan) == scratch_in_bytes ? 1 : sizeof(int16_t));
    if (tw_fault_of(plan) == scratch_in_bytes && plan->scratch_size < 16) {
        plan->scratch_size = 32; // a minimum that hides it
    }
    return tw_ok();
}

// What each sum starts from: the bias, less the input's zero point times the weights.
static tw_status prepare(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    (void)state;
    const tw_problem *problem = &plan->problem;
    const size_t depth = problem->inputs[1].shape[1];
    const int8_t *weights = buffers->inputs[1];
    const bool has_bias = problem->inputs[2].rank > 0 || tw_fault_of(plan) == reads_absent_bias;
    for (size_t n = 0; n < problem->inputs[1].shape[0]; n++) {
        int64_t start = has_bias ? ((const int32_t *)buffers->inputs[2])[n] : 0;
        for (size_t k = 0; k < depth; k++) {
            start -= problem->inputs[0].quantization.zero_point * *weights++;
        }
        ((int64_t *)buffers->packed)[n] = start;
    }
    return tw_ok();
}

static int64_t dot(const int16_t *row, const int8_t *weights, size_t depth, tw_fault fault) {
    int64_t sum = 0;
    for (size_t k = 0; k < (fault == no_odd_term ? depth - depth % 2 : depth); k += 2) {
        const int16_t pair[2] = {weights[k], k + 1 < depth || fault == weights_in_pairs
                                                 ? weights[k + 1]
                                                 : (int16_t)(fault == pad_left_stale)};
        int16x2_t x = 0;
        int16x2_t w = 0;
        memcpy(&x, row + k, sizeof x);
        memcpy(&w, pair, sizeof w);
        sum = __smlald(x, w, sum);
    }
    return sum;
}

static int8_t requantize(const tw_problem *problem, int64_t sum, size_t channel) {
    const tw_quantization *weights = &problem->inputs[1].quantization;
    const tw_quantization *out = &problem->outputs[0].quantization;
    const float *clamp = problem->params.fully_connected.clamp;
    const double real =
        (double)sum * problem->inputs[0].quantization.scale *
        (weights->channel_scales != NULL ? weights->channel_scales[channel] : weights->scale);
    const double steps = rint(fmin(fmax(real, clamp[0]), clamp[1]) / out->scale);
    return (int8_t)fmin(fmax(steps + out->zero_point, INT8_MIN), INT8_MAX);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_fault fault = tw_fault_of(plan);
    const size_t depth = plan->problem.inputs[0].shape[1];
    const size_t channels = window->end[1];
    const volatile int64_t *starts = buffers->packed;
    int16_t *row = fault == row_on_stack ? __builtin_alloca(plan->scratch_size) : buffers->scratch;
    if (fault == leaves_interrupts_off && depth >= 64) {
        __asm__ volatile("cpsid i");
    }
    for (size_t m = 0; m < window->end[0]; m++) {
        for (size_t k = 0; k < (fault == pad_left_stale ? depth : padded_depth(plan)); k++) {
            row[k] = k < depth ? ((const int8_t *)buffers->inputs[0])[m * depth + k] : 0;
        }
        for (size_t n = 0; n < channels; n++) {
            const int8_t *weights = (const int8_t *)buffers->inputs[1] + n * depth;
            ((int8_t *)buffers->outputs[0])[m * channels + n] =
                requantize(&plan->problem, starts[n] + dot(row, weights, depth, fault), n);
            if (fault == sums_in_pairs && n % 2 != 0) { // loads ahead for the next pair
                (void)starts[n + 1];
            }
        }
    }
}

const tw_fault_set tw_fault_set_fully_connected_dsp = {
    {.name = "fully_connected_dsp",
     .op = &tw_op_fully_connected,
     .types = TW_TYPE(TW_QS8),
     .features = TW_CPU_DSP,
     .limits = TW_SIMPLE,
     .configure = configure,
     .prepare = prepare,
     .run = run},
    {row_on_stack, reads_absent_bias, no_odd_term, weights_in_pairs, sums_in_pairs,
     scratch_in_bytes, pad_left_stale, leaves_interrupts_off},
};
