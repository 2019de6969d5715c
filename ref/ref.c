// The references of the built-in ops, found by op.
#include <stdlib.h>
#include <twincheck/ops/list.h>
#include <twincheck/reference.h>

#define DECLARE(op, reference, generator) extern const tw_reference reference;
TW_BUILT_IN_OPS(DECLARE)

#define REFERENCE(op, reference, generator) &(reference),

static const tw_reference *reference_of(const tw_problem *problem) {
    static const tw_reference *const references[] = {TW_BUILT_IN_OPS(REFERENCE)};
    for (size_t i = 0; i < TW_COUNT(references); i++) {
        if (tw_ops[i] == problem->op) {
            return references[i];
        }
    }
    abort(); // any other op goes through tw_reference_run
}

void tw_ref_shapes(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]) {
    tw_tensor all[TW_OUTPUT_LIMIT] = {*tw_problem_subject(problem)};
    reference_of(problem)->shapes(problem, all);
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        outputs[i] = all[i];
        tw_tensor_make_dense(&outputs[i]);
    }
}

double tw_ref_work(const tw_problem *problem) {
    return tw_reference_work(reference_of(problem), problem);
}

bool tw_ref_sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    return tw_reference_sources(reference_of(problem), problem, position, input, region);
}

bool tw_ref_run(const tw_problem *problem, const tw_contract *contract, const void *const inputs[],
                const tw_ref_output outputs[]) {
    tw_ref_notes notes = {0};
    const bool ok = tw_reference_run(reference_of(problem), problem, contract,
                                     tw_contract_flushes(contract), inputs, outputs, &notes);
    free(notes.answers);
    return ok;
}
