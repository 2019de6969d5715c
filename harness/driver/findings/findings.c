#include "findings.h"

#include "base/memory.h"
#include "cases/line.h"
#include "command_line.h"

#include <stdlib.h>

// Past these, a failure counts toward the last finding of its kernel and kind.
enum { MOST_CAUSES_OF_A_KIND = 12, MOST_DIAGNOSES = 300 };

static bool open_checker(tw_findings *findings, const tw_launch *launch, tw_error *error) {
    const tw_launch *now = &findings->checker.session.launch;
    if (findings->checker_is_open && tw_same_string(now->cpu, launch->cpu) &&
        tw_same_string(now->runner, launch->runner) && tw_same_string(now->exec, launch->exec)) {
        return true;
    }
    tw_checker_close(&findings->checker);
    findings->checker_is_open = tw_checker_open(&findings->checker, launch, NULL, error);
    findings->checker.known = findings->known;
    return findings->checker_is_open;
}

static void add_replay(tw_text *out, const tw_findings *findings, const tw_session *session,
                       const char *kernel, const tw_strings *after, const char *line) {
    tw_add_command_line(out, findings->program, "replay", &session->launch, kernel,
                        after->count > 0 ? after->items[0] : line);
    for (size_t i = 1; i <= after->count; i++) {
        tw_text_add(out, " ");
        tw_text_add_shell_word(out, i < after->count ? after->items[i] : line);
    }
}

static tw_finding *new_finding(const tw_findings *findings, const tw_session *session,
                               const tw_failure *failure, const char *kind,
                               const tw_diagnosis *diagnosis) {
    const tw_case *smallest = &diagnosis->smallest;
    const char *cause = diagnosis->cause != NULL ? diagnosis->cause : "";
    char *line = tw_case_line(smallest);
    tw_strings after = {0};
    for (size_t i = 0; i < diagnosis->prelude.count; i++) {
        char *earlier = tw_case_line(&diagnosis->prelude.cases[i]);
        tw_strings_add(&after, earlier);
        free(earlier);
    }
    tw_text replay = {0};
    add_replay(&replay, findings, session,
               diagnosis->prelude.on_all_kernels ? NULL : failure->kernel, &after, line);
    // Or the line would replay as the failure that is already known.
    if (diagnosis->verdict.excused_count > 0 && findings->known->path != NULL) {
        tw_text_add(&replay, " --known ");
        tw_text_add_shell_word(&replay, findings->known->path);
    }
    tw_text entry = {0};
    tw_known_add_name(&entry, failure->kernel);
    tw_text_add(&entry, " %s %s%s-- REASON", kind, cause, cause[0] != '\0' ? " " : "");
    char *first_line = failure->c->values[0] == NULL ? tw_case_line(failure->c) : NULL;
    const tw_verdict *verdict = &diagnosis->verdict;
    tw_finding finding = {.kind = kind,
                          .kernel = failure->kernel,
                          .op = smallest->problem.op->name,
                          .line = line,
                          .first_case = first_line,
                          .cause = cause,
                          .replay = replay.characters,
                          .known_entry = entry.characters,
                          .detail = verdict->detail[0] != '\0' ? verdict->detail : NULL,
                          .retried = true,
                          .reproduces =
                              diagnosis->reproduces && !tw_has_prelude(&diagnosis->prelude),
                          .after = after,
                          .after_other_kernel = diagnosis->prelude.on_all_kernels,
                          .stopped_early = diagnosis->stopped_early};
    if (verdict->explanation != NULL) {
        finding.element = verdict->explanation->element;
        finding.is_quantized = tw_type_is_quantized(smallest->problem.outputs[0].type);
        finding.loose_passes = failure->verdict->judgement.loose_passes;
    }
    // A pattern needs room to show, so it comes from the case as it was found.
    if (diagnosis->first != NULL) {
        finding.pattern = diagnosis->first->pattern;
        finding.map = diagnosis->first->map;
    }
    tw_finding *added = tw_report_add_finding(findings->report, &finding);
    free(line);
    free(first_line);
    tw_strings_free(&after);
    tw_text_free(&replay);
    tw_text_free(&entry);
    return added;
}

static bool is_about(const tw_cause *cause, const tw_failure *failure) {
    char *kernel = tw_copy_text(failure->kernel); // as a finding holds it
    const bool same = strcmp(cause->finding->kernel, kernel) == 0;
    free(kernel);
    return same && strcmp(cause->finding->kind, failure->verdict->kind) == 0;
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
        tw_record_join(&tw_finding_schema, wider->finding, cause->finding);
        tw_list_remove(&findings->report->findings.any, cause->finding);
        tw_record_free(&tw_finding_schema, cause->finding);
        tw_cause_free(cause);
    }
    findings->count = kept;
}

// Even if the diagnosis is cut short, the failure is reported as far as it has got.
static tw_cause *add_cause(tw_findings *findings, const tw_session *session,
                           const tw_failure *failure, bool *ok, tw_error *error) {
    tw_diagnosis diagnosis;
    *ok = open_checker(findings, &session->launch, error);
    const bool shrinks = *ok && findings->shrinks && findings->diagnosed++ < MOST_DIAGNOSES;
    if (*ok) {
        const tw_inquiry inquiry = {shrinks, findings->shrink_seconds, &(tw_where){0},
                                    &session->history};
        *ok = tw_diagnose(&findings->checker, failure, &inquiry, &diagnosis, error);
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
    tw_where_add(&cause.where, failure->c->problem.op, cause.finding->cause, &ignored);
    tw_diagnosis_free(&diagnosis);
    if (*ok && diagnosis.reproduces) {
        absorb_narrower(findings, failure, &cause);
    }
    // Only then does its cause say what the failure needs. A hang is too slow to ask about.
    if (*ok && shrinks && cause.finding->reproduces && !cause.finding->stopped_early &&
        strcmp(cause.finding->kind, TW_KIND_HANG) != 0) {
        *ok = tw_group_cause(&findings->checker, &cause, findings->causes, findings->count, error);
    }
    findings->causes = tw_resize(findings->causes, findings->count + 1, sizeof cause);
    findings->causes[findings->count] = cause;
    return &findings->causes[findings->count++];
}

static void count_toward(tw_finding *finding, const tw_session *session, size_t cases) {
    finding->count += cases;
    tw_strings_add_unique(&finding->cpus, session->start.cpu);
}

// Over all its cases: how many results of each sign were a step too high, less those too low.
static void count_lean(tw_finding *finding, const tw_lean *lean) {
    tw_steps *steps = &finding->lean;
    finding->has_lean = true;
    *(lean->steps[0] > 0 ? &steps->negative_high : &steps->negative_low) +=
        (size_t)llabs(lean->steps[0]);
    *(lean->steps[1] > 0 ? &steps->positive_high : &steps->positive_low) +=
        (size_t)llabs(lean->steps[1]);
}

bool tw_findings_add(tw_findings *findings, const tw_session *session, const tw_failure *failure,
                     tw_finding **finding, tw_error *error) {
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
        tw_finding *finding = NULL;
        ok = verdict->outcome != TW_FAILED ||
             tw_findings_add(findings, session, &failure, &finding, error);
        if (vector != NULL && finding != NULL && finding->vector == NULL) {
            tw_set_string(&finding->vector, vector);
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
        const tw_inquiry inquiry = {findings->shrinks, findings->shrink_seconds, &within, NULL};
        ok = tw_diagnose(&findings->checker, &failure, &inquiry, &diagnosis, error);
        free(diagnosis.cause);
        diagnosis.cause = tw_duplicate_string(bias->cause);
        tw_finding *finding = new_finding(findings, session, &failure, TW_KIND_BIAS, &diagnosis);
        tw_set_string(&finding->detail, bias->detail);
        finding->is_quantized = false;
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
        tw_cause_free(&findings->causes[i]);
    }
    free(findings->causes);
}
