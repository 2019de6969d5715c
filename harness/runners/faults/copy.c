// copy, as bytes: up to the first aligned address of the output, whole vectors, then the rest.
#include "rows.h"

static const char source_rounded_down[] = "alignment.source_rounded_down";
static const char prologue_too_long[] = "alignment.prologue_too_long";
static const char tail_starts_early[] = "overread.before_the_start";
static const char loads_ahead[] = "overread.one_element";
static const char width_for_stride[] = "dense_assumed.width_for_stride";
static const char merges_by_input[] = "dense_assumed.merged_by_input_alone";
static const char keeps_output[] = "stale_setup.output_address";
static const char stops_at_pairs[] = "hang.odd_byte";
static const char asks_cache_size[] = "illegal_instruction.privileged_register";

enum { LONG_ROW = 1024 };

static void copy_short(uint8_t *out, const uint8_t *in, size_t size, tw_fault fault) {
    const size_t least_piece = fault == stops_at_pairs ? 2 : 1;
    for (volatile size_t done = 0; done < size;) {
        size_t piece = 8;
        while (piece > size - done) {
            piece /= 2;
        }
        if (piece >= least_piece) {
            memcpy(out + done, in + done, piece);
            done += piece;
        }
    }
}

static void copy_bytes(uint8_t *out, const uint8_t *in, size_t size, tw_fault fault) {
    if (fault == asks_cache_size && size >= LONG_ROW) {
#ifdef __aarch64__
        __asm__ volatile("mrs xzr, ccsidr_el1");
#else
        __asm__ volatile("mrc p15, 1, r0, c0, c0, 0" ::: "r0");
#endif
    }
    const size_t to_boundary = -(uintptr_t)out % 16;
    size_t done = fault == prologue_too_long ? to_boundary : tw_least(to_boundary, size);
    copy_short(out, in, done, fault);
    for (; done + 16 <= size; done += 16) {
        const size_t misalignment = fault == source_rounded_down ? (uintptr_t)(in + done) % 16 : 0;
        memmove(out + done, in + done - misalignment, 16);
    }
    if (done < size && fault == tail_starts_early) {
        uint8_t last[16];
        memcpy(last, in + size - 16, 16);
        memcpy(out + done, last + 16 - (size - done), size - done);
    } else if (done < size) {
        copy_short(out + done, in + done, size - done, fault);
    }
}

static void copy_row(const tw_row *row) {
    const size_t element = tw_type_size(row->plan->problem.inputs[0].type);
    const uint8_t *in = row->in[0];
    copy_bytes(row->out, in, row->length * element, row->fault);
    if (row->fault == loads_ahead && row->length % 2 != 0) { // as if elements came in pairs
        (void)*(const volatile uint8_t *)(in + row->length * element);
    }
}

static void *kept_output;

static tw_status configure(tw_plan *plan, void *state) {
    (void)plan, (void)state;
    kept_output = NULL;
    return tw_ok();
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_fault fault = tw_fault_of(plan);
    const tw_tensor *input = &plan->problem.inputs[0];
    const bool one_block =
        tw_window_contains(window, &plan->window) && tw_tensor_is_dense(input) &&
        (tw_tensor_is_dense(&plan->problem.outputs[0]) || fault == merges_by_input);
    if (one_block) {
        kept_output =
            fault == keeps_output && kept_output != NULL ? kept_output : buffers->outputs[0];
        copy_row(&(tw_row){plan,
                           fault,
                           {buffers->inputs[0]},
                           .out = kept_output,
                           .length = tw_tensor_count(input)});
    } else if (fault == width_for_stride && input->rank > 1) {
        tw_plan assumed = *plan;
        assumed.problem.inputs[0].strides[input->rank - 2] =
            input->shape[input->rank - 1] * tw_type_size(input->type);
        tw_each_row(&assumed, buffers, window, copy_row);
    } else {
        tw_each_row(plan, buffers, window, copy_row);
    }
}

const tw_fault_set tw_fault_set_copy = {
    {.name = "copy",
     .op = &tw_op_copy,
     .validate = tw_validate_rows,
     .configure = configure,
     .run = run},
    {source_rounded_down, prologue_too_long, tail_starts_early, loads_ahead, width_for_stride,
     merges_by_input, keeps_output, stops_at_pairs, asks_cache_size},
};
