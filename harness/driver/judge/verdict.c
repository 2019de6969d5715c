#include "verdict.h"

#include "explain.h"
#include "protocol/request.h"

#include <stdio.h>

void tw_record_result(tw_verdict *verdict, const tw_result *result) {
    verdict->kernel = result->kernel;
    verdict->outcome = result->outcome;
    memcpy(verdict->kind, result->kind, sizeof verdict->kind);
    memcpy(verdict->detail, result->detail, sizeof verdict->detail);
}

bool tw_result_has_run(const tw_result *result, const tw_problem *problem, size_t run) {
    bool whole = true;
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        const tw_span output = result->outputs[run][i];
        whole = whole &&
                (problem->outputs[i].rank == 0 ||
                 (output.data != NULL && output.length == tw_dense_size(&problem->outputs[i])));
    }
    return whole;
}

// A wrong byte can equal the poison by chance, but then most of the bytes that differ do not.
static bool is_mere_chance(const tw_tensor *tensor, const uint8_t *first, const uint8_t *second) {
    const size_t count = tw_type_size(tensor->type) == 1 ? tw_tensor_count(tensor) : 0;
    size_t differing = 0;
    size_t poisoned = 0;
    for (size_t i = 0; i < count; i++) {
        differing += first[i] != second[i];
        poisoned += tw_is_unwritten(tensor, first, second, i);
    }
    return 2 * poisoned < differing;
}

static bool find_unwritten(const tw_result *result, const tw_problem *problem,
                           tw_evidence *evidence) {
    for (size_t output = 0; output < TW_MAX_OUTPUTS; output++) {
        const tw_tensor *tensor = &problem->outputs[output];
        const void *first = result->outputs[0][output].data;
        const void *second = result->outputs[1][output].data;
        const size_t count = is_mere_chance(tensor, first, second) ? 0 : tw_tensor_count(tensor);
        for (size_t i = 0; i < count; i++) {
            if (tw_is_unwritten(tensor, first, second, i)) {
                evidence->output = output;
                evidence->data = first;
                evidence->second = second;
                evidence->index = i;
                return true;
            }
        }
    }
    return false;
}

static void fail(tw_verdict *verdict, const char *kind) {
    verdict->outcome = TW_FAILED;
    snprintf(verdict->kind, sizeof verdict->kind, "%s", kind);
}

void tw_judge_result(tw_verdict *verdict, const tw_result *result,
                     const tw_expectation *expectation, const void *const *inputs, bool explains) {
    const size_t runs = tw_result_has_run(result, expectation->problem, 1) ? 2 : 1;
    tw_evidence evidence = {.expectation = expectation, .inputs = inputs};
    for (size_t run = 0; run < runs && verdict->judgement.wrong == 0; run++) {
        const void *const outputs[] = {result->outputs[run][0].data, result->outputs[run][1].data};
        verdict->judgement = tw_judge(expectation, outputs);
        evidence.output = verdict->judgement.output;
        evidence.data = outputs[evidence.output];
        evidence.index = verdict->judgement.first;
    }
    verdict->judged = true;
    if (runs == 2 && find_unwritten(result, expectation->problem, &evidence)) {
        fail(verdict, TW_KIND_UNWRITTEN);
        verdict->detail[0] = '\0';
    } else if (verdict->judgement.wrong == 0) {
        return;
    } else if (verdict->outcome != TW_FAILED) {
        fail(verdict, verdict->judgement.loose_passes ? TW_KIND_ROUNDING : TW_KIND_VALUE);
        if (evidence.data == result->outputs[1][evidence.output].data) {
            snprintf(verdict->detail, sizeof verdict->detail,
                     "right at first, then wrong with the same plan on buffers at other addresses");
        }
    }
    if (explains) {
        verdict->explanation = tw_explain(&evidence);
    }
}
