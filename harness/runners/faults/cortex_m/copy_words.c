// copy of dense tensors: blocks in assembly, then words, then bytes.
#include "../fault_set.h"

#include <string.h>

static const char loses_core_register[] = "abi_clobber.r8";
static const char loses_float_register[] = "abi_clobber.s16";
static const char leaves_rounding_mode[] = "abi_clobber.rounding_mode";
static const char loads_ahead[] = "overread.one_byte";
static const char no_last_byte[] = "tail_dropped.odd_byte";
static const char blocks_anywhere[] = "alignment.ldm_at_any_address";
static const char input_as_scratch[] = "input_write.restored_afterwards";

// In copy_blocks.S.
typedef void block_copier(void *out, const void *in, size_t blocks);
block_copier tw_copy_blocks, tw_copy_blocks_losing_r8, tw_copy_blocks_losing_s16,
    tw_copy_blocks_rounding_down;

enum { BLOCK = 16, WORD = 4 };

// Fewer bytes than a word.
static void copy_tail(uint8_t *out, const volatile uint8_t *in, size_t size, tw_fault fault) {
    for (size_t i = 0; i < (fault == no_last_byte ? size - size % 2 : size); i++) {
        out[i] = in[i];
    }
    if (fault == loads_ahead && size % 2 != 0) { // as if bytes came in pairs
        (void)in[size];
    } else if (fault == input_as_scratch && size > 0) {
        *(volatile uint8_t *)in = *in;
    }
}

// Copies all but the blocks at the start, and returns how many those are.
__attribute__((noinline)) static size_t copy_the_rest(const tw_plan *plan, uint8_t *out,
                                                      const uint8_t *in) {
    const tw_fault fault = tw_fault_of(plan);
    const size_t size = tw_tensor_span(&plan->problem.inputs[0]);
    const bool aligned = ((uintptr_t)out | (uintptr_t)in) % WORD == 0;
    const size_t blocks = aligned || fault == blocks_anywhere ? size / BLOCK : 0;
    size_t done = blocks * BLOCK;
    for (; done + WORD <= size; done += WORD) {
        memcpy(out + done, in + done, WORD);
    }
    copy_tail(out + done, in + done, size - done, fault);
    return blocks;
}

// It needs few registers, so the compiler does not save those that the assembly loses.
static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const size_t blocks = copy_the_rest(plan, buffers->outputs[0], buffers->inputs[0]);
    const tw_fault fault = tw_fault_of(plan);
    block_copier *const copy = fault == loses_core_register    ? tw_copy_blocks_losing_r8
                               : fault == loses_float_register ? tw_copy_blocks_losing_s16
                               : fault == leaves_rounding_mode ? tw_copy_blocks_rounding_down
                                                               : tw_copy_blocks;
    if (blocks > 0) {
        copy(buffers->outputs[0], buffers->inputs[0], blocks);
    }
}

const tw_fault_set tw_fault_set_copy_words = {
    {.name = "copy_words", .op = &tw_op_copy, .limits = TW_SIMPLE, .run = run},
    {loses_core_register, loses_float_register, leaves_rounding_mode, loads_ahead, no_last_byte,
     blocks_anywhere, input_as_scratch},
};
