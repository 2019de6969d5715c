#include "runner/os.h"

#include "processor.h"

const tw_system tw_this_system = {0};

// The heap holds a request, three runs' outputs, and a result with two of them, in buffers that
// grow by copying. In the cells each tensor has two places, and guards take nearly half.
enum { COPIES = 8, HEAP_FOR_THE_REST = 8 << 10 };

size_t tw_memory_for_tensors(void) {
    const size_t heap = (uintptr_t)tw_heap_end - (uintptr_t)tw_heap_start - HEAP_FOR_THE_REST;
    const size_t cells = TW_CELL_COUNT * tw_cell_size();
    return (heap < cells ? heap : cells) / COPIES;
}

bool tw_link_is_terminal(void) {
    return false;
}

bool tw_link_open(void) {
    return true;
}

bool tw_can_identify_core(void) {
    return true;
}

size_t tw_ask_for_vector_bytes(tw_vector_mode mode, size_t bytes) {
    (void)mode, (void)bytes;
    return 0;
}
