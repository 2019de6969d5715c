// copy of dense tensors, with its main loop in assembly.
#include "fault_set.h"

#include <string.h>

static const char loses_vectors[] = "abi_clobber.d8_to_d11";
static const char loses_pointers[] = "abi_clobber.x27_and_x28";
static const char size_in_16_bits[] = "tail_dropped.size_in_16_bits";

// In copy_blocks.S.
typedef void block_copier(void *out, const void *in, size_t blocks);
block_copier tw_copy_blocks, tw_copy_blocks_losing_vectors, tw_copy_blocks_losing_pointers;

enum { BLOCK = 64 };

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_fault fault = tw_fault_of(plan);
    block_copier *const copy = fault == loses_vectors    ? tw_copy_blocks_losing_vectors
                               : fault == loses_pointers ? tw_copy_blocks_losing_pointers
                                                         : tw_copy_blocks;
    const size_t span = tw_tensor_span(&plan->problem.inputs[0]);
    const size_t size = fault == size_in_16_bits ? (uint16_t)span : span;
    const size_t whole = size - size % BLOCK;
    memcpy((char *)buffers->outputs[0] + whole, (const char *)buffers->inputs[0] + whole,
           size - whole);
    if (whole > 0) {
        copy(buffers->outputs[0], buffers->inputs[0], whole / BLOCK);
    }
}

const tw_fault_set tw_fault_set_copy_assembly = {
    {.name = "copy_assembly", .op = &tw_op_copy, .limits = TW_SIMPLE, .run = run},
    {loses_vectors, loses_pointers, size_in_16_bits},
};
