// copy of dense tensors with Helium, where a predicate takes the place of a scalar tail. Elements
// of 32 bits go to a loop in assembly.
#include "../fault_set.h"

#include <arm_mve.h>

static const char loads_one_more[] = "overread.one_byte";
static const char loads_unpredicated[] = "overread.whole_vector";
static const char stores_unpredicated[] = "overwrite.whole_vector";
static const char whole_vectors_only[] = "tail_dropped.remainder";
static const char lanes_too_wide[] = "predicate.for_16_bit_lanes";
static const char counts_elements[] = "predicate.elements_for_bytes";
static const char steps_by_words[] = "hang.step_in_whole_words";
static const char staged_on_stack[] = "stack_overflow.staging_buffer";
static const char predicate_never_set[] = "predicate.never_set";
static const char loses_vector[] = "abi_clobber.q4";
static const char leaves_loop_early[] = "abi_clobber.loop_left_by_a_branch";

// In copy_loop.S.
typedef void word_copier(void *out, const void *in, size_t words);
word_copier tw_copy_loop, tw_copy_loop_losing_q4, tw_copy_loop_left_early, tw_copy_loop_under_p0;

enum { LANES = 16, WORD = 4 };

static void copy_vectors(uint8_t *out, const uint8_t *in, size_t size, size_t element,
                         tw_fault fault) {
    for (volatile size_t done = 0; done + (fault == whole_vectors_only ? LANES - 1 : 0) < size;) {
        const size_t left = size - done;
        const mve_pred16_t active = fault == lanes_too_wide    ? vctp16q(left)
                                    : fault == counts_elements ? vctp8q(left / element)
                                                               : vctp8q(left);
        const mve_pred16_t loaded = fault == loads_unpredicated ? vctp8q(LANES)
                                    : fault == loads_one_more   ? vctp8q(left + 1)
                                                                : active;
        vstrbq_p_u8(out + done, vldrbq_z_u8(in + done, loaded),
                    fault == stores_unpredicated ? vctp8q(LANES) : active);
        done += fault == steps_by_words && left < LANES ? left - left % WORD : LANES;
    }
}

__attribute__((noinline)) static void copy_bytes(const tw_plan *plan, const tw_buffers *buffers,
                                                 size_t size) {
    const tw_fault fault = tw_fault_of(plan);
    const size_t element = tw_type_size(plan->problem.inputs[0].type);
    const uint8_t *in = buffers->inputs[0];
    if (fault == staged_on_stack) {
        uint8_t *stage = __builtin_alloca(size);
        copy_vectors(stage, in, size, element, fault);
        in = stage;
    }
    copy_vectors(buffers->outputs[0], in, size, element, fault);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_fault fault = tw_fault_of(plan);
    const size_t size = tw_tensor_span(&plan->problem.inputs[0]);
    word_copier *const copy = fault == loses_vector          ? tw_copy_loop_losing_q4
                              : fault == leaves_loop_early   ? tw_copy_loop_left_early
                              : fault == predicate_never_set ? tw_copy_loop_under_p0
                                                             : tw_copy_loop;
    if (tw_type_size(plan->problem.inputs[0].type) == WORD) {
        copy(buffers->outputs[0], buffers->inputs[0], size / WORD);
    } else {
        copy_bytes(plan, buffers, size);
    }
}

const tw_fault_set tw_fault_set_copy_helium = {
    {.name = "copy_helium",
     .op = &tw_op_copy,
     .features = TW_CPU_MVE,
     .limits = TW_SIMPLE,
     .run = run},
    {loads_one_more, loads_unpredicated, stores_unpredicated, whole_vectors_only, lanes_too_wide,
     counts_elements, steps_by_words, staged_on_stack, predicate_never_set, loses_vector,
     leaves_loop_early},
};
