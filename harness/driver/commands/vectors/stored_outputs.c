#include "stored_outputs.h"

#include "cases/keys.h"
#include "cases/line.h"
#include "judge/verdict.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_FOR_A_LEAN = 100 }; // elements; fewer can lean by chance

bool tw_apply_contract(const char *words, tw_case *c, tw_error *error) {
    const tw_keys *keys = tw_keys_of(c->problem.op);
    char *clean = tw_normalize_words(words);
    tw_slice rest = tw_slice_of(clean);
    bool ok = true;
    for (tw_slice value; ok && tw_slice_next(&rest, " ", &value);) {
        tw_slice name = value;
        tw_slice_next(&value, "=", &name);
        const tw_key *key = tw_find_key(keys, name);
        if (key == NULL || key->group != TW_KEYS_CONTRACT || value.length == 0) {
            ok = TW_FAIL(error,
                         "'%.*s': expected a contract key and its value, such as "
                         "tolerance=loose",
                         TW_SLICE(name));
        } else {
            ok = tw_key_assign(key, c, value, error);
        }
    }
    free(clean);
    return ok;
}

static tw_finding *add_finding(tw_report *report, const char *folder, const char *kind) {
    return tw_report_add_finding(
        report,
        &(tw_finding){.kind = kind, .kernel = TW_STORED, .count = 1, .vector = folder, .line = ""});
}

static bool reject(tw_inspection *inspection, const char *folder, const char *why, bool bad_input) {
    tw_finding *finding =
        add_finding(inspection->report, folder, bad_input ? "unreadable" : "checksum");
    tw_set_string(&finding->detail, why);
    inspection->report->totals[TW_FAILED]++;
    inspection->unreadable += bad_input;
    return false;
}

static void explain(tw_finding *finding, const tw_vector *vector, const tw_expectation *expectation,
                    const tw_judgement *judgement) {
    const tw_evidence evidence = {
        .expectation = expectation,
        .inputs = (const void *const *)vector->c.values,
        .output = judgement->output,
        .data = vector->outputs[judgement->output],
        .index = judgement->first,
    };
    tw_explanation *explanation = tw_explain(&evidence);
    finding->element = explanation->element;
    finding->pattern = explanation->pattern;
    finding->map = explanation->map;
    free(explanation); // the finding owns its members now
    // The data is in the folder, so the line leaves it out.
    tw_case described = vector->c;
    memset((void *)described.values, 0, sizeof described.values);
    free((void *)finding->line);
    finding->line = tw_case_line(&described);
    tw_set_string(&finding->op, described.problem.op->name);
    finding->is_quantized = tw_type_is_quantized(described.problem.outputs[0].type);
    finding->loose_passes = judgement->loose_passes;
}

static void note_lean(tw_report *report, const char *folder, const tw_lean *lean) {
    for (size_t sign = 0; sign < 2; sign++) {
        if (lean->elements[sign] < FEWEST_FOR_A_LEAN) {
            continue;
        }
        const double mean = (double)lean->steps[sign] / (double)lean->elements[sign];
        if (fabs(mean) > TW_BIAS_LIMIT) {
            tw_report_note(report, "%s: bias: %s results lean by %+.2f steps", folder,
                           sign == 0 ? "negative" : "positive", mean);
        }
    }
}

static bool judge(tw_inspection *inspection, const char *folder, const tw_vector *vector,
                  const tw_expectation *expectation) {
    const tw_problem *problem = &vector->c.problem;
    const tw_judgement judgement = tw_judge(expectation, (const void *const *)vector->outputs);
    const bool right = judgement.wrong == 0;
    if (right) {
        note_lean(inspection->report, folder, &judgement.lean[TW_LEAN_ALL]);
    } else {
        const char *kind = judgement.loose_passes ? TW_KIND_ROUNDING : TW_KIND_VALUE;
        explain(add_finding(inspection->report, folder, kind), vector, expectation, &judgement);
    }
    if (right && expectation->not_judged > 0) {
        tw_report_note(inspection->report, "%s: %zu of %zu elements are not judged", folder,
                       expectation->not_judged, expectation->outputs[0].count);
    }
    const tw_extent extent = tw_extent_of(expectation);
    const tw_outcome if_right = extent.has_elements && !extent.judges_any ? TW_SKIPPED : TW_PASSED;
    if (!right || inspection->counts_passes) {
        tw_report_count(inspection->report, problem->op->name,
                        tw_type_names[tw_problem_subject(problem)->type], TW_STORED,
                        right ? if_right : TW_FAILED, 1);
    }
    return right;
}

bool tw_inspect(tw_inspection *inspection, const tw_found *found) {
    if (found->damage != NULL) {
        return reject(inspection, found->folder, found->damage, found->bad_input);
    }
    tw_vector vector;
    tw_error error;
    if (!tw_vector_read(found->folder, &vector, &error)) {
        return reject(inspection, found->folder, error.message, true);
    }
    if (found->replaced) {
        tw_report_note(
            inspection->report,
            "%s: an output is not the one in SHA256SUMS; judging it as a device's result",
            found->folder);
    }
    tw_case *c = &vector.c;
    tw_expectation expectation = {0};
    const bool ready =
        (inspection->contract == NULL || tw_apply_contract(inspection->contract, c, &error)) &&
        tw_expect(&expectation, &c->problem, (const void *const *)c->values, &c->contract, &error);
    const bool right = ready ? judge(inspection, found->folder, &vector, &expectation)
                             : reject(inspection, found->folder, error.message, true);
    tw_expectation_free(&expectation);
    tw_vector_free(&vector);
    return right;
}
