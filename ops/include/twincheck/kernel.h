// The kernel table entry, and the calls that drive one.
//
//     tw_plan *plan = malloc(tw_plan_size(kernel));
//     tw_configure(kernel, &problem, plan);    // descriptions only
//     tw_prepare(plan, &buffers);              // once; reads weights and bias
//     tw_run(plan, &buffers, &plan->window);   // any number of times, on any buffers
//     tw_release(plan);
//
// Structs here grow only at the end, and a zero in a new member keeps the earlier behaviour:
// write entries with designated initializers.
#pragma once

#include <twincheck/contract.h>
#include <twincheck/cpu.h>
#include <twincheck/problem.h>
#include <twincheck/window.h>

TW_BEGIN_C

// Plans, packed weights and scratch must be aligned to TW_ALIGNMENT, and tensors to their element
// size. A kernel's `alignment` asks for more.
enum { TW_ALIGNMENT = 16, TW_MAX_ALIGNMENT = 256 };

// What a kernel cannot do. The harness leaves these out of a case instead of skipping the case.
enum {
    TW_DENSE_ONLY = 1 << 0,
    TW_WHOLE_WINDOW_ONLY = 1 << 1,
    TW_NOT_IN_PLACE = 1 << 2,
    TW_SIMPLE = TW_DENSE_ONLY | TW_WHOLE_WINDOW_ONLY | TW_NOT_IN_PLACE,
    TW_DENSE_ROWS_ONLY = 1 << 3, // no gaps along the innermost axis
    TW_ROW_GAPS_ONLY = 1 << 4,   // gaps only between rows: a tensor is a matrix with one stride
};

// In a plan's `tile`: the axis is never split.
#define TW_WHOLE_AXIS SIZE_MAX

typedef struct tw_kernel tw_kernel;

// Bytes before a tensor's first element and after its last that the kernel may read and write.
typedef struct tw_margin {
    bool requested;
    size_t before, after;
} tw_margin;

// Built by configure and constant from prepare on. It holds no tensor pointer. The kernel's own
// state follows it in memory: see tw_plan_state.
typedef struct tw_plan {
    const tw_kernel *kernel;
    tw_problem problem;               // complete and valid
    tw_window window;                 // all of output 0
    size_t packed_size;               // bytes that prepare fills and run reads
    size_t scratch_size;              // bytes that each concurrent run call needs
    tw_margin margins[TW_SLOT_COUNT]; // by slot; see tw_request_padding
    // For configure to set: on each axis, a window begins at a multiple of this, and ends at one
    // or at the end of the axis. 0 means anywhere.
    size_t tile[TW_MAX_RANK];
} tw_plan;

// Tensor pointers address element 0, whatever the window.
typedef struct tw_buffers {
    const void *inputs[TW_MAX_INPUTS];
    void *outputs[TW_MAX_OUTPUTS];
    void *packed;
    void *scratch; // holds anything on entry
    // Further tensors come last, since kernels in assembly know the offsets of the members above.
    const void *more_inputs[TW_INPUT_LIMIT - TW_MAX_INPUTS];
    void *more_outputs[TW_OUTPUT_LIMIT - TW_MAX_OUTPUTS];
} tw_buffers;

// Any tensor by its number; null for one that is absent.
static inline const void *tw_input_data(const tw_buffers *buffers, size_t input) {
    return input < TW_MAX_INPUTS ? buffers->inputs[input]
                                 : buffers->more_inputs[input - TW_MAX_INPUTS];
}

static inline void *tw_output_data(const tw_buffers *buffers, size_t output) {
    return output < TW_MAX_OUTPUTS ? buffers->outputs[output]
                                   : buffers->more_outputs[output - TW_MAX_OUTPUTS];
}

static inline void tw_set_input_data(tw_buffers *buffers, size_t input, const void *data) {
    *(input < TW_MAX_INPUTS ? &buffers->inputs[input]
                            : &buffers->more_inputs[input - TW_MAX_INPUTS]) = data;
}

static inline void tw_set_output_data(tw_buffers *buffers, size_t output, void *data) {
    *(output < TW_MAX_OUTPUTS ? &buffers->outputs[output]
                              : &buffers->more_outputs[output - TW_MAX_OUTPUTS]) = data;
}

// Only name, op and run are required.
struct tw_kernel {
    const char *name;
    const tw_op *op;
    uint32_t types;    // TW_TYPE() bits of the problem's subject; for 0, see tw_kernel_types
    uint32_t features; // TW_CPU_ bits
    uint32_t limits;   // TW_DENSE_ONLY and its kin
    const char *where; // as in `twincheck run --where`: the harness draws and sends only such cases
    tw_contract contract;
    size_t state_size;

    // Declines a complete, valid problem with a reason, or accepts it.
    tw_status (*validate)(const tw_problem *problem);
    // Fills `state`, and sets the plan's packed_size and scratch_size. May still decline.
    tw_status (*configure)(tw_plan *plan, void *state);
    // Packs weights and bias into buffers->packed. May still decline.
    tw_status (*prepare)(const tw_plan *plan, void *state, const tw_buffers *buffers);
    // Frees what configure or prepare acquired. Called if configure succeeded.
    void (*release)(void *state);
    // Computes the elements of `window`, which is not empty, and writes nothing else.
    void (*run)(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);

    // Newer values that it takes beside the op's first ones, as in "fn=gelu_tanh": see below.
    const char *also;
    // Whether a later kernel of the list is faster on a problem that this one takes, at the present
    // vector length. Dispatch and `bench` then pass it over, but it is still checked.
    bool (*yields)(const tw_problem *problem);
    // Anything of the author's, as plan->kernel->user: one function can then serve many entries.
    const void *user;
    // Bytes, a power of two up to TW_MAX_ALIGNMENT, or 0. Element 0 of each tensor, packed weights
    // and scratch lie at a multiple of it. So does each stride between rows that has a gap.
    size_t alignment;
};

// A kernel gets only what it has met. It must name a type that release 0.1.0 lacked in `types`, and
// a value that a field has `added` in `also`, or in `where` to take that value alone.

// The kernel's `types`. 0 means all of an op of your own, and of a built-in one TW_ALL_TYPES.
uint32_t tw_kernel_types(const tw_kernel *kernel);
// Whether `terms`, which may be null, has KEY=...|CHOICE|...; for a null choice, any term on the
// key.
bool tw_terms_name(const char *terms, const char *key, const char *choice);
// Whether the kernel names each added value that a valid problem has.
bool tw_kernel_asks_for(const tw_kernel *kernel, const tw_problem *problem);

// TW_INVALID if the problem breaks a rule of its op, TW_DECLINED if the kernel does not take it.
tw_status tw_validate(const tw_kernel *kernel, const tw_problem *problem);

size_t tw_plan_size(const tw_kernel *kernel);
// Validates, fills in the problem's empty output descriptions and builds the plan.
tw_status tw_configure(const tw_kernel *kernel, tw_problem *problem, tw_plan *plan);
tw_status tw_prepare(tw_plan *plan, const tw_buffers *buffers);
// Refuses a window that is not inside the plan's or not on its tiles, and a misaligned buffer.
tw_status tw_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window);
void tw_release(tw_plan *plan);

// As tw_window_part of the plan's window, but cut only where the kernel allows. It may be empty.
tw_window tw_plan_part(const tw_plan *plan, uint32_t axis, size_t index, size_t count);

// Whether the kernel takes any strides at all.
static inline bool tw_takes_any_gaps(const tw_kernel *kernel) {
    return kernel->alignment == 0 &&
           (kernel->limits & (TW_DENSE_ONLY | TW_DENSE_ROWS_ONLY | TW_ROW_GAPS_ONLY)) == 0;
}

// Closes the gaps that the kernel's limits rule out, and widens the others to its alignment.
void tw_fit_gaps(const tw_kernel *kernel, tw_tensor *tensor);

// For configure: lays the tensor in `slot` out with so many elements of padding before and after
// each axis. The caller must then use the strides and margins in the plan.
void tw_request_padding(tw_plan *plan, size_t slot, const size_t before[TW_MAX_RANK],
                        const size_t after[TW_MAX_RANK]);

// A `unit` of 0 changes nothing.
static inline size_t tw_round_up_to(size_t size, size_t unit) {
    return unit > 0 ? (size + unit - 1) / unit * unit : size;
}

static inline size_t tw_align(size_t size) {
    return tw_round_up_to(size, TW_ALIGNMENT);
}

// Where the state lies in a plan. The harness watches the bytes between the two.
static inline size_t tw_state_offset(void) {
    return tw_align(sizeof(tw_plan)) + 64;
}

// The state_size bytes that configure filled.
static inline const void *tw_plan_state(const tw_plan *plan) {
    return (const char *)plan + tw_state_offset();
}

TW_END_C
