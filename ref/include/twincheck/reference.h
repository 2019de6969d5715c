// What the reference needs from each op, and what it hands to one. See docs/your-ops.md.
#pragma once

#include <twincheck/ref.h>

TW_BEGIN_C

// The arithmetic that a contract promises.
typedef struct tw_ref_precision {
    double unit;      // the relative error of one rounding
    double underflow; // the absolute error of one rounding among the subnormals
    double least_normal, largest;
    // Below these, an intermediate result and a stored input may become zero. 0 without `flush`.
    double flushed, flushed_input;
    bool narrows; // it has less range than the inputs
} tw_ref_precision;

typedef struct tw_ref_result {
    double exact;
    double bound;
    unsigned flags;
} tw_ref_result;

// A further right result for one element.
typedef struct tw_ref_answer {
    size_t output, index;
    tw_ref_result result;
} tw_ref_answer;

// What a run gives beside its outputs. Start from all zeros, and free `answers`.
typedef struct tw_ref_notes {
    tw_ref_answer *answers;
    size_t answer_count, capacity;
    bool out_of_memory;
    char mistake[120]; // the first that the op's reference made; empty if there was none
} tw_ref_notes;

// One run of a reference.
typedef struct tw_ref_job {
    const tw_problem *problem;
    const tw_contract *contract;
    tw_ref_precision precision;
    const void *const *stored;            // the inputs as given
    const double *inputs[TW_INPUT_LIMIT]; // as real numbers, a quantized op's bias too; or null
    const tw_ref_output *outputs;
    size_t count;                 // of the elements of output 0; never 0
    size_t counts[TW_SLOT_COUNT]; // of each tensor's
    tw_ref_notes *notes;
} tw_ref_job;

// Only compute is required.
typedef struct tw_reference {
    // Sets each element of each output; the results are encoded afterwards. An op that moves bits
    // gets no decoded input, and uses tw_ref_move.
    void (*compute)(const tw_ref_job *job);
    // The elements of an input that one of output 0 is computed from; false if there are none.
    // `region` starts as the one element at `position`. The default takes one element of an axis
    // whose pattern is one of the output's, and all of any other.
    bool (*sources)(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region);
    // Multiply-adds or taps, for limits and timeouts. The default counts the default sources.
    double (*work)(const tw_problem *problem);
    // Works out the outputs' shapes again, as a check on the op's rules. outputs[0] starts as the
    // problem's subject, and the others start empty.
    void (*shapes)(const tw_problem *problem, tw_tensor outputs[]);
} tw_reference;

// For `shapes`, where the one output is like the subject.
void tw_ref_same_shape(const tw_problem *problem, tw_tensor outputs[]);

// Whether the element exists. If its tensor does and it does not, that is noted as a mistake.
bool tw_ref_has_element(const tw_ref_job *job, bool is_output, size_t tensor, size_t index);
void tw_ref_add_answer(const tw_ref_job *job, size_t output, size_t index, tw_ref_result result);
// Copies a run of stored values from input 0 to output 0.
void tw_ref_move(const tw_ref_job *job, size_t to, size_t from, size_t count);
void tw_ref_move_all(const tw_ref_job *job);

// These two walk a dense tensor by position, in memory order.
static inline size_t tw_ref_index(const tw_tensor *tensor, const size_t position[TW_MAX_RANK]) {
    size_t index = 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        index = index * tensor->shape[axis] + position[axis];
    }
    return index;
}

static inline void tw_ref_advance(const tw_tensor *tensor, size_t position[TW_MAX_RANK]) {
    for (uint32_t axis = tensor->rank; axis-- > 0 && ++position[axis] == tensor->shape[axis];) {
        position[axis] = 0;
    }
}

// As the functions of <twincheck/ref.h>, for any op. The arrays have an item for each tensor that
// the op has. Unless `flushes_inputs`, subnormal inputs keep their values, and under flush the
// bounds allow for any of them reading as zero. False if the notes say why.
bool tw_reference_run(const tw_reference *reference, const tw_problem *problem,
                      const tw_contract *contract, bool flushes_inputs, const void *const inputs[],
                      const tw_ref_output outputs[], tw_ref_notes *notes);
double tw_reference_work(const tw_reference *reference, const tw_problem *problem);
bool tw_reference_sources(const tw_reference *reference, const tw_problem *problem,
                          const size_t position[TW_MAX_RANK], size_t input, tw_ref_region *region);

TW_END_C
