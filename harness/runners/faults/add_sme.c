// add in f32 with SME. The faults are in the way for tensors of more than a few elements.
#include "add_sme.h"
#include "fault_set.h"

static const char skips_zero[] = "sme_state.za_not_zeroed";
static const char keeps_streaming[] = "sme_state.streaming_left_on";
static const char keeps_za[] = "sme_state.za_left_on";
static const char loses_vectors[] = "abi_clobber.d8_to_d15_across_modes";
static const char uses_neon[] = "sme_state.neon_in_streaming_mode";
static const char counts_sve_lanes[] = "vector_length.sve_length_in_streaming_mode";
static const char loads_all_lanes[] = "overread.in_streaming_mode";
static const char uses_sve[] = "sme_state.sve_outside_streaming_mode";

void tw_add_through_za(float *out, const float *a, const float *b, size_t count, uint64_t faults);

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    static const tw_fault by_bit[] = {
        [TW_SKIPS_ZERO] = skips_zero,
        [TW_KEEPS_STREAMING] = keeps_streaming,
        [TW_KEEPS_ZA] = keeps_za,
        [TW_LOSES_VECTORS] = loses_vectors,
        [TW_USES_NEON] = uses_neon,
        [TW_COUNTS_SVE_LANES] = counts_sve_lanes,
        [TW_LOADS_ALL_LANES] = loads_all_lanes,
        [TW_USES_SVE] = uses_sve,
    };
    (void)window;
    const size_t count = tw_tensor_count(&plan->problem.outputs[0]);
    uint64_t faults = 0;
    for (size_t bit = 0; count > 8 && bit < TW_COUNT(by_bit); bit++) {
        faults |= (uint64_t)(by_bit[bit] == tw_fault_of(plan)) << bit;
    }
    tw_add_through_za(buffers->outputs[0], buffers->inputs[0], buffers->inputs[1], count, faults);
}

static tw_status validate(const tw_problem *problem) {
    return tw_same_shape(&problem->inputs[0], &problem->inputs[1])
               ? tw_ok()
               : tw_decline("it does not broadcast");
}

#define ADD                                                                                        \
    .op = &tw_op_add, .types = TW_TYPE(TW_F32), .features = TW_CPU_SME, .limits = TW_SIMPLE,       \
    .validate = validate, .run = run

const tw_fault_set tw_fault_set_add_sme = {
    {.name = "add_sme", ADD, .where = "clamp=-inf,inf"},
    {skips_zero, keeps_streaming, keeps_za, loses_vectors, uses_neon, counts_sve_lanes,
     loads_all_lanes},
};

// Apart, so that the fault is skipped where no core has SME alone.
const tw_fault_set tw_fault_set_add_sme_alone = {
    {.name = "add_sme_alone", ADD, .where = "clamp=-inf,inf vl=none"},
    {uses_sve},
};
