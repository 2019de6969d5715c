// copy of dense tensors, with its main loop in ARMv7's assembly.
#include "../fault_set.h"

#include <string.h>

static const char loses_vectors[] = "abi_clobber.d8_to_d11";
static const char loses_pointer[] = "abi_clobber.r4";
static const char promises_alignment[] = "alignment.hint_on_any_address";

// In copy_blocks.S.
typedef void block_copier(void *out, const void *in, size_t blocks);
block_copier tw_copy_blocks, tw_copy_blocks_losing_vectors, tw_copy_blocks_losing_pointer,
    tw_copy_aligned_blocks;

enum { BLOCK = 32 };

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_fault fault = tw_fault_of(plan);
    block_copier *const copy = fault == loses_vectors        ? tw_copy_blocks_losing_vectors
                               : fault == loses_pointer      ? tw_copy_blocks_losing_pointer
                               : fault == promises_alignment ? tw_copy_aligned_blocks
                                                             : tw_copy_blocks;
    const size_t size = tw_tensor_span(&plan->problem.inputs[0]);
    const size_t whole = size - size % BLOCK;
    memcpy((char *)buffers->outputs[0] + whole, (const char *)buffers->inputs[0] + whole,
           size - whole);
    if (whole > 0) {
        copy(buffers->outputs[0], buffers->inputs[0], whole / BLOCK);
    }
}

const tw_fault_set tw_fault_set_copy_armv7 = {
    {.name = "copy_assembly",
     .op = &tw_op_copy,
     .features = TW_CPU_NEON,
     .limits = TW_SIMPLE,
     .run = run},
    {loses_vectors, loses_pointer, promises_alignment},
};
