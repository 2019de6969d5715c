#include "verdict.h"

#include "base/memory.h"
#include "known.h"
#include "protocol/request.h"

#include <stdio.h>
#include <stdlib.h>

tw_extent tw_extent_of(const tw_expectation *expectation) {
    tw_extent extent = {.not_judged = expectation->not_judged, .too_wide = expectation->too_wide};
    for (size_t output = 0; output < TW_MAX_OUTPUTS; output++) {
        const tw_expected *expected = &expectation->outputs[output];
        for (size_t i = 0; !extent.judges_any && i < expected->count; i++) {
            extent.has_elements = true;
            extent.judges_any = (expected->flags[i] & TW_REF_NOT_JUDGED) == 0;
        }
    }
    return extent;
}

void tw_record_result(tw_verdict *verdict, const tw_result *result) {
    verdict->kernel = result->kernel;
    verdict->outcome = result->outcome;
    verdict->yields = result->yields;
    verdict->stack = result->stack;
    const tw_violation *first = &result->violations[0];
    memcpy(verdict->kind, first->kind, sizeof verdict->kind);
    memcpy(verdict->detail, result->outcome == TW_FAILED ? first->detail : result->reason,
           sizeof verdict->detail);
}

bool tw_result_has_run(const tw_result *result, const tw_problem *problem, size_t run) {
    bool whole = true;
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_span output = result->outputs[run][i];
        whole = whole &&
                (problem->outputs[i].rank == 0 ||
                 (output.data != NULL && output.length == tw_dense_size(&problem->outputs[i])));
    }
    return whole;
}

// A wrong byte can equal the poison by chance, but then most of the bytes that differ do not.
static bool is_mere_chance(const tw_expectation *expectation, size_t output, const uint8_t *first,
                           const uint8_t *second) {
    const tw_tensor *tensor = &expectation->problem->outputs[output];
    const uint8_t *flags = expectation->outputs[output].flags;
    const size_t count = tw_type_size(tensor->type) == 1 ? tw_tensor_count(tensor) : 0;
    size_t differing = 0;
    size_t poisoned = 0;
    for (size_t i = 0; i < count; i++) {
        differing += first[i] != second[i] && (flags[i] & TW_REF_PADDING) == 0;
        poisoned += tw_is_unwritten(expectation, output, first, second, i);
    }
    return 2 * poisoned < differing;
}

static bool find_unwritten(const tw_result *result, const tw_expectation *expectation,
                           tw_evidence *evidence) {
    for (size_t output = 0; output < TW_OUTPUT_LIMIT; output++) {
        const tw_tensor *tensor = &expectation->problem->outputs[output];
        const void *first = result->outputs[0][output].data;
        const void *second = result->outputs[1][output].data;
        const size_t count =
            is_mere_chance(expectation, output, first, second) ? 0 : tw_tensor_count(tensor);
        for (size_t i = 0; i < count; i++) {
            if (tw_is_unwritten(expectation, output, first, second, i)) {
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

// That is cause enough for the runner to report poison.
static bool padding_differs(const tw_result *result, const tw_expectation *expectation) {
    for (size_t output = 0; output < TW_OUTPUT_LIMIT; output++) {
        const tw_expected *expected = &expectation->outputs[output];
        const size_t size = tw_type_size(expectation->problem->outputs[output].type);
        for (size_t i = 0; i < expected->count; i++) {
            if ((expected->flags[i] & TW_REF_PADDING) != 0 &&
                tw_load_bits(result->outputs[0][output].data, size, i) !=
                    tw_load_bits(result->outputs[1][output].data, size, i)) {
                return true;
            }
        }
    }
    return false;
}

bool tw_verdict_excuses(const tw_verdict *verdict, const char *kind) {
    for (size_t i = 0; i < verdict->excused_count; i++) {
        if (strcmp(verdict->excused[i].kind, kind) == 0) {
            return true;
        }
    }
    return false;
}

void tw_verdict_add_excused(tw_verdict *verdict, const char *kind, double error) {
    if (!tw_verdict_excuses(verdict, kind) && verdict->excused_count < TW_MOST_EXCUSED) {
        tw_excused *excused = &verdict->excused[verdict->excused_count++];
        snprintf(excused->kind, sizeof excused->kind, "%s", kind);
        excused->error = error;
    }
}

// Returns whether the failure has become the verdict's own.
static bool add_failure(tw_verdict *verdict, const tw_criteria *criteria, const char *kind,
                        const char *detail, double error) {
    const bool excused =
        tw_known_excuses(criteria->known, criteria->kernel, criteria->c, kind, error);
    if (excused) {
        tw_verdict_add_excused(verdict, kind, error);
    }
    if (verdict->outcome == TW_FAILED && (excused || !verdict->all_excused)) {
        return false;
    }
    verdict->outcome = TW_FAILED;
    verdict->all_excused = excused;
    snprintf(verdict->kind, sizeof verdict->kind, "%s", kind);
    snprintf(verdict->detail, sizeof verdict->detail, "%s", detail);
    return true;
}

static void explain(tw_verdict *verdict, const tw_criteria *criteria, tw_evidence evidence) {
    if (criteria->explains) {
        evidence.expectation = criteria->expectation;
        evidence.inputs = criteria->inputs;
        tw_explanation_free(verdict->explanation);
        verdict->explanation = tw_explain(&evidence);
    }
}

static tw_judgement judge_run(const tw_result *result, const tw_criteria *criteria, size_t run) {
    const void *outputs[TW_OUTPUT_LIMIT];
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        outputs[i] = result->outputs[run][i].data;
    }
    return tw_judge(criteria->expectation, outputs);
}

static tw_evidence evidence_of(const tw_result *result, size_t run, const tw_judgement *judgement) {
    return (tw_evidence){.output = judgement->output,
                         .data = result->outputs[run][judgement->output].data,
                         .index = judgement->first};
}

static void judge_values(tw_verdict *verdict, const tw_result *result, const tw_criteria *criteria,
                         size_t runs) {
    bool right_so_far = true;
    for (size_t run = 0; run < runs; run++) {
        const tw_judgement judgement = judge_run(result, criteria, run);
        const char *kind = judgement.loose_passes ? TW_KIND_ROUNDING : TW_KIND_VALUE;
        const char *detail =
            run > 0 && right_so_far
                ? "right at first, then wrong with the same plan on buffers at other addresses"
                : "";
        const bool decides =
            judgement.wrong > 0 && add_failure(verdict, criteria, kind, detail, judgement.worst);
        if (decides) {
            explain(verdict, criteria, evidence_of(result, run, &judgement));
        }
        verdict->judgement = decides || right_so_far ? judgement : verdict->judgement;
        right_so_far = right_so_far && judgement.wrong == 0;
    }
}

// Copies run 0 with the reference's result wherever the two runs differ. Returns whether one of
// those elements was written, and wrong.
static bool mend_differences(const tw_result *result, const tw_expectation *expectation,
                             tw_span mended[TW_OUTPUT_LIMIT]) {
    bool any_wrong = false;
    for (size_t output = 0; output < TW_OUTPUT_LIMIT; output++) {
        const tw_tensor *tensor = &expectation->problem->outputs[output];
        const tw_span first = result->outputs[0][output];
        const uint8_t *second = result->outputs[1][output].data;
        const uint8_t *right = expectation->outputs[output].stored;
        const size_t size = tw_type_size(tensor->type);
        uint8_t *copy = tw_duplicate(first.data, first.length);
        for (size_t i = 0; i < expectation->outputs[output].count; i++) {
            const uint32_t bits[] = {tw_load_bits(first.data, size, i),
                                     tw_load_bits(second, size, i)};
            if (bits[0] != bits[1]) {
                memcpy(copy + i * size, right + i * size, size);
                any_wrong =
                    any_wrong || (!tw_is_unwritten(expectation, output, first.data, second, i) &&
                                  !(tw_accepts(expectation, output, i, bits[0]) &&
                                    tw_accepts(expectation, output, i, bits[1])));
            }
        }
        mended[output] = (tw_span){copy, first.length};
    }
    return any_wrong;
}

// The runner takes an unwritten element for poison too. Neither is a wrong value besides, so values
// are judged only where the two runs agree.
static void judge_poisoned(tw_verdict *verdict, const tw_result *result,
                           const tw_criteria *criteria, const tw_violation *poison,
                           const tw_evidence *unwritten) {
    tw_result steady = {0};
    const bool more_is_wrong = mend_differences(result, criteria->expectation, steady.outputs[0]);
    if (unwritten != NULL && add_failure(verdict, criteria, TW_KIND_UNWRITTEN, "", 0)) {
        explain(verdict, criteria, *unwritten);
    }
    const bool is_poisoned = poison != NULL && (unwritten == NULL || more_is_wrong) &&
                             add_failure(verdict, criteria, poison->kind, poison->detail, 0);
    for (size_t run = 0; run < 2 && verdict->judgement.wrong == 0; run++) {
        verdict->judgement = judge_run(result, criteria, run);
        if (is_poisoned && verdict->judgement.wrong > 0) {
            explain(verdict, criteria, evidence_of(result, run, &verdict->judgement));
        }
    }
    if (verdict->all_excused) {
        judge_values(verdict, &steady, criteria, 1);
    }
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        free((void *)steady.outputs[0][i].data);
    }
}

tw_verdict tw_judge_result(const tw_result *result, const tw_criteria *criteria) {
    const tw_expectation *expectation = criteria->expectation;
    const bool differs = expectation != NULL && tw_result_has_run(result, expectation->problem, 1);
    tw_verdict verdict = {.judged = expectation != NULL};
    if (verdict.judged) {
        verdict.extent = tw_extent_of(expectation);
    }
    tw_record_result(&verdict, result);
    verdict.outcome = result->outcome == TW_SKIPPED ? TW_SKIPPED : TW_PASSED;
    const tw_violation *poison = NULL;
    for (size_t i = 0; i < result->violation_count; i++) {
        const tw_violation *violation = &result->violations[i];
        if (differs && strcmp(violation->kind, TW_KIND_POISON) == 0) {
            poison = padding_differs(result, expectation) ? NULL : violation;
        } else {
            add_failure(&verdict, criteria, violation->kind, violation->detail, 0);
        }
    }
    tw_evidence unwritten = {0};
    const bool has_unwritten = differs && find_unwritten(result, expectation, &unwritten);
    if (poison != NULL || has_unwritten) {
        judge_poisoned(&verdict, result, criteria, poison, has_unwritten ? &unwritten : NULL);
    } else if (expectation != NULL) {
        judge_values(&verdict, result, criteria, differs ? 2 : 1);
    }
    return verdict;
}
