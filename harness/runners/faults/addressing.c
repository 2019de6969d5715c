// floor in f32, a row at a time through a small buffer: how a kernel finds its rows, and what it
// shares with other threads.
#include "rows.h"

static const char signed_stride[] = "offset_width.stride_in_an_int";
static const char unsigned_offset[] = "offset_width.unsigned_offset";
static const char signed_product[] = "offset_width.product_in_an_int";
static const char element_index[] = "offset_width.element_index";
static const char one_pointer[] = "shared_state.output_pointer";
static const char one_buffer[] = "shared_state.static_buffer";

enum { CHUNK = 16 };

static ptrdiff_t input_offset(const tw_tensor *input, const size_t *position, tw_fault fault) {
    ptrdiff_t offset = 0;
    for (uint32_t axis = 0; axis < input->rank; axis++) {
        const size_t stride = input->strides[axis];
        const ptrdiff_t steps = (ptrdiff_t)position[axis];
        // That one takes care over a wide stride, and forgets that a narrow one is multiplied.
        offset += fault == signed_stride ? steps * (int32_t)stride
                  : fault == signed_product && stride <= INT32_MAX
                      ? (int32_t)(position[axis] * stride)
                      : steps * (ptrdiff_t)stride;
    }
    return offset;
}

static size_t output_offset(const tw_tensor *output, const size_t *position, tw_fault fault) {
    const size_t offset = (size_t)input_offset(output, position, NULL);
    return fault == unsigned_offset ? (uint32_t)offset
           : fault == element_index ? (uint32_t)(offset / sizeof(float)) * sizeof(float)
                                    : offset;
}

static void floor_row(const float *in, float *out, size_t length, tw_fault fault) {
    static float *volatile shared_pointer;
    static volatile float shared_buffer[CHUNK];
    float *volatile own_pointer = NULL;
    volatile float own_buffer[CHUNK];
    float *volatile *next = fault == one_pointer ? &shared_pointer : &own_pointer;
    volatile float *buffer = fault == one_buffer ? shared_buffer : own_buffer;
    *next = out;
    for (size_t done = 0; done < length; done += CHUNK) {
        const size_t count = tw_least(CHUNK, length - done);
        for (size_t i = 0; i < count; i++) {
            buffer[i] = floorf(in[done + i]);
        }
        for (size_t i = 0; i < count; i++) {
            *(volatile float *)*next = buffer[i]; // before the pointer is read again
            *next += 1;
        }
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_fault fault = tw_fault_of(plan);
    const uint32_t last = window->rank - 1;
    size_t position[TW_MAX_RANK];
    memcpy(position, window->begin, sizeof position);
    do {
        const char *in = buffers->inputs[0];
        char *out = buffers->outputs[0];
        floor_row((const float *)(in + input_offset(plan->problem.inputs, position, fault)),
                  (float *)(out + output_offset(plan->problem.outputs, position, fault)),
                  window->end[last] - window->begin[last], fault);
    } while (tw_next_position(window, last, position));
}

const tw_fault_set tw_fault_set_addressing = {
    {.name = "floor_rows",
     .op = &tw_op_floor,
     .types = TW_TYPE(TW_F32),
     .validate = tw_validate_rows,
     .run = run},
#if SIZE_MAX > UINT32_MAX
    {signed_stride, unsigned_offset, signed_product, element_index, one_pointer, one_buffer},
#else
    {one_pointer, one_buffer},
#endif
};
