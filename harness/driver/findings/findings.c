#include "findings.h"

#include "base/json.h"
#include "base/memory.h"
#include "cases/line.h"
#include "command_line.h"

#include <stdlib.h>

// Past these, a failure counts toward the last finding of its kernel and kind.
enum { MOST_CAUSES_OF_A_KIND = 12, MOST_DIAGNOSES = 300 };

static bool same_string(const char *a, const char *b) {
    return a == b || (a != NULL && b != NULL && strcmp(a, b) == 0);
}

static bool open_checker(tw_findings *findings, const tw_launch *launch, tw_error *error) {
    const tw_launch *now = &findings->checker.session.launch;
    if (findings->checker_is_open && same_string(now->cpu, launch->cpu) &&
        same_string(now->runner, launch->runner) && same_string(now->exec, launch->exec)) {
        return true;
    }
    tw_checker_close(&findings->checker);
    findings->checker_is_open = tw_checker_open(&findings->checker, launch, NULL, error);
    findings->checker.known = findings->known;
    return findings->checker_is_open;
}

static json_t *new_finding(const tw_findings *findings, const tw_session *session,
                           const tw_failure *failure, const char *kind,
                           const tw_diagnosis *diagnosis) {
    const tw_case *smallest = &diagnosis->smallest;
    const char *cause = diagnosis->cause != NULL ? diagnosis->cause : "";
    tw_text replay = {0};
    char *line = tw_case_line(smallest);
    tw_add_command_line(&replay, findings->program, "replay", &session->launch, failure->kernel,
                        line);
    free(line);
    // Or the line would replay as the failure that is already known.
    if (diagnosis->verdict.excused_count > 0 && findings->known->path != NULL) {
        tw_text_add(&replay, " --known ");
        tw_text_add_shell_word(&replay, findings->known->path);
    }
    tw_text entry = {0};
    tw_known_add_name(&entry, failure->kernel);
    tw_text_add(&entry, " %s %s%s-- REASON", kind, cause, cause[0] != '\0' ? " " : "");
    json_t *finding = json_pack("{so so si s[] ss so ss so so sb}", "kind", tw_json_string(kind),
                                "kernel", tw_json_string(failure->kernel), "count", 0, "cpus", "op",
                                smallest->problem.op->name, "case", tw_case_json(smallest), "cause",
                                cause, "replay", tw_json_take(&replay), "known_entry",
                                tw_json_take(&entry), "reproduces", diagnosis->reproduces);
    if (diagnosis->verdict.detail[0] != '\0') {
        json_object_set_new(finding, "detail", tw_json_string(diagnosis->verdict.detail));
    }
    if (failure->c->values[0] == NULL) {
        json_object_set_new(finding, "first_case", tw_case_json(failure->c));
    }
    if (diagnosis->verdict.explanation != NULL) {
        json_object_set(finding, "element",
                        json_object_get(diagnosis->verdict.explanation, "element"));
        if (tw_type_is_quantized(smallest->problem.outputs[0].type)) {
            json_object_set_new(finding, "loose_passes",
                                json_boolean(failure->verdict->judgement.loose_passes));
        }
    }
    // A pattern needs room to show, so it comes from the case as it was found.
    if (diagnosis->first != NULL) {
        json_object_set(finding, "pattern", json_object_get(diagnosis->first, "pattern"));
        json_object_set(finding, "map", json_object_get(diagnosis->first, "map"));
    }
    json_array_append_new(tw_json_list(findings->report, "findings"), finding);
    return finding;
}

static bool is_about(const tw_cause *cause, const tw_failure *failure) {
    json_t *kernel = tw_json_string(failure->kernel); // as a finding holds it
    const bool same = json_equal(json_object_get(cause->finding, "kernel"), kernel);
    json_decref(kernel);
    return same && strcmp(tw_json_text(cause->finding, "kind"), failure->verdict->kind) == 0;
}

static tw_cause *find_cause(const tw_findings *findings, const tw_failure *failure) {
    tw_cause *last = NULL;
    size_t alike = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (is_about(&findings->causes[i], failure)) {
            last = &findings->causes[i];
            alike++;
            if (tw_where_matches(&last->where, failure->c)) {
                return last;
            }
        }
    }
    return alike >= MOST_CAUSES_OF_A_KIND || findings->diagnosed >= MOST_DIAGNOSES ? last : NULL;
}

static void remove_finding(json_t *report, const json_t *finding) {
    json_t *all = tw_json_list(report, "findings");
    size_t index = 0;
    while (json_array_get(all, index) != finding) {
        index++;
    }
    json_array_remove(all, index);
}

// A cause that also explains an earlier finding's smallest case takes that finding over.
static void absorb_narrower(tw_findings *findings, const tw_failure *failure,
                            const tw_cause *wider) {
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        tw_cause *cause = &findings->causes[i];
        if (!is_about(cause, failure) || !tw_where_matches(&wider->where, &cause->smallest)) {
            findings->causes[kept++] = *cause;
            continue;
        }
        tw_json_add_count(wider->finding, "count", tw_json_count(cause->finding, "count"));
        const json_t *cpus = json_object_get(cause->finding, "cpus");
        for (size_t cpu = 0; cpu < json_array_size(cpus); cpu++) {
            tw_json_add_unique(tw_json_list(wider->finding, "cpus"),
                               json_string_value(json_array_get(cpus, cpu)));
        }
        remove_finding(findings->report, cause->finding);
        tw_case_free(&cause->smallest);
        tw_where_free(&cause->where);
    }
    findings->count = kept;
}

// Even if the diagnosis is cut short, the failure is reported as far as it has got.
static tw_cause *add_cause(tw_findings *findings, const tw_session *session,
                           const tw_failure *failure, bool *ok, tw_error *error) {
    tw_diagnosis diagnosis;
    *ok = open_checker(findings, &session->launch, error);
    if (*ok) {
        const bool shrinks = findings->shrinks && findings->diagnosed++ < MOST_DIAGNOSES;
        *ok = tw_diagnose(&findings->checker, failure, &(tw_where){0}, shrinks, &diagnosis, error);
    } else {
        diagnosis =
            (tw_diagnosis){.smallest = tw_case_copy(failure->c), .verdict = *failure->verdict};
        diagnosis.verdict.explanation = NULL;
    }
    diagnosis.reproduces |= !*ok;
    tw_cause cause = {
        .finding = new_finding(findings, session, failure, failure->verdict->kind, &diagnosis),
        .smallest = tw_case_copy(&diagnosis.smallest)};
    tw_error ignored;
    tw_where_add(&cause.where, failure->c->problem.op, tw_json_text(cause.finding, "cause"),
                 &ignored);
    tw_diagnosis_free(&diagnosis);
    if (*ok && diagnosis.reproduces) {
        absorb_narrower(findings, failure, &cause);
    }
    findings->causes = tw_resize(findings->causes, findings->count + 1, sizeof cause);
    findings->causes[findings->count] = cause;
    return &findings->causes[findings->count++];
}

static void count_toward(json_t *finding, const tw_session *session, size_t cases) {
    tw_json_add_count(finding, "count", cases);
    tw_json_add_unique(tw_json_list(finding, "cpus"), session->start.cpu);
}

// Over all its cases: how many results of each sign were a step too high, less those too low.
static void count_lean(json_t *finding, const tw_lean *lean) {
    static const char *const names[2][2] = {{"negative_low", "negative_high"},
                                            {"positive_low", "positive_high"}};
    if (json_object_get(finding, "lean") == NULL) {
        json_object_set_new(finding, "lean", json_object());
    }
    for (size_t sign = 0; sign < 2; sign++) {
        tw_json_add_count(json_object_get(finding, "lean"), names[sign][lean->steps[sign] > 0],
                          (size_t)llabs(lean->steps[sign]));
    }
}

bool tw_findings_add(tw_findings *findings, const tw_session *session, const tw_failure *failure,
                     json_t **finding, tw_error *error) {
    bool ok = true;
    const tw_cause *cause = find_cause(findings, failure);
    if (cause == NULL) {
        cause = add_cause(findings, session, failure, &ok, error);
    }
    count_toward(cause->finding, session, 1);
    if (strcmp(failure->verdict->kind, TW_KIND_ROUNDING) == 0) {
        count_lean(cause->finding, &failure->verdict->judgement.lean[TW_LEAN_ALL]);
    }
    if (finding != NULL) {
        *finding = cause->finding;
    }
    return ok;
}

bool tw_findings_add_trial(tw_findings *findings, const tw_session *session, const tw_trial *trial,
                           const char *vector, tw_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < trial->verdict_count; i++) {
        const tw_verdict *verdict = &trial->verdicts[i];
        const tw_failure failure = {trial->c, session->kernels[verdict->kernel].info->name,
                                    verdict};
        json_t *finding = NULL;
        ok = verdict->outcome != TW_FAILED ||
             tw_findings_add(findings, session, &failure, &finding, error);
        if (vector != NULL && finding != NULL && json_object_get(finding, "vector") == NULL) {
            json_object_set_new(finding, "vector", tw_json_string(vector));
        }
    }
    return ok;
}

bool tw_findings_add_bias(tw_findings *findings, const tw_session *session, const char *kernel,
                          const tw_bias *bias, tw_error *error) {
    tw_case strict = tw_case_copy(bias->example);
    tw_case_override(&strict, "tolerance", TW_STRICT);
    const tw_verdict verdict = {
        .outcome = TW_FAILED, .kind = TW_KIND_ROUNDING, .judgement.loose_passes = true};
    const tw_failure failure = {&strict, kernel, &verdict};
    tw_where within = {0};
    bool ok = tw_where_add(&within, strict.problem.op, bias->cause, error) &&
              open_checker(findings, &session->launch, error);
    if (ok) {
        tw_diagnosis diagnosis;
        ok = tw_diagnose(&findings->checker, &failure, &within, findings->shrinks, &diagnosis,
                         error);
        free(diagnosis.cause);
        diagnosis.cause = tw_duplicate_string(bias->cause);
        json_t *finding = new_finding(findings, session, &failure, TW_KIND_BIAS, &diagnosis);
        json_object_set_new(finding, "detail", tw_json_string(bias->detail));
        json_object_del(finding, "loose_passes");
        count_toward(finding, session, bias->cases);
        tw_diagnosis_free(&diagnosis);
    }
    tw_where_free(&within);
    tw_case_free(&strict);
    return ok;
}

void tw_findings_free(tw_findings *findings) {
    tw_checker_close(&findings->checker);
    for (size_t i = 0; i < findings->count; i++) {
        tw_case_free(&findings->causes[i].smallest);
        tw_where_free(&findings->causes[i].where);
    }
    free(findings->causes);
}
