// The end of a bisection, as a record and as text.
#include "bisect.h"
#include "report/text.h"

enum { MOST_FILES = 40 };

static const tw_member step_members[] = {
    TW_MEMBER(tw_bisect_step, commit, TW_REQUIRED), TW_MEMBER(tw_bisect_step, subject, TW_REQUIRED),
    TW_MEMBER(tw_bisect_step, mark, TW_OPTIONAL),   TW_MEMBER(tw_bisect_step, remark, TW_OPTIONAL),
    TW_MEMBER(tw_bisect_step, log, TW_OPTIONAL),    {0},
};
const tw_schema tw_bisect_step_schema = {sizeof(tw_bisect_step), step_members, NULL};

static const tw_member outcome_members[] = {
    TW_ROWS(tw_bisect_outcome, steps, tw_bisect_step_schema, TW_OPTIONAL),
    TW_MEMBER(tw_bisect_outcome, logs, TW_OPTIONAL),
    TW_ROWS(tw_bisect_outcome, suspects, tw_bisect_step_schema, TW_OPTIONAL),
    TW_MEMBER(tw_bisect_outcome, seen_good, TW_OPTIONAL, TW_IF(tw_bisect_outcome, concluded)),
    TW_MEMBER(tw_bisect_outcome, first_bad_commit, TW_OPTIONAL),
    TW_MEMBER(tw_bisect_outcome, files, TW_OPTIONAL),
    {0},
};
const tw_schema tw_bisect_outcome_schema = {sizeof(tw_bisect_outcome), outcome_members, NULL};

static void put_line(const char *label, const char *text, FILE *stream) {
    fputs(label, stream);
    tw_put_visible_line(text, stream);
}

static void write_culprit(const tw_bisect_outcome *outcome, FILE *stream) {
    const tw_strings *files = &outcome->files;
    put_line("first bad commit: ", outcome->first_bad_commit, stream);
    put_line("  subject  ", outcome->suspects.items[0]->subject, stream);
    for (size_t i = 0; i < files->count && i < MOST_FILES; i++) {
        put_line(i == 0 ? "  changed  " : "           ", files->items[i], stream);
    }
    if (files->count > MOST_FILES) {
        fprintf(stream, "           and %zu more\n", files->count - MOST_FILES);
    }
}

static void write_range(const tw_bisect_outcome *outcome, FILE *stream) {
    fputs(outcome->seen_good
              ? "Skipped commits leave the range open. The fault came with one of these:\n"
              : "No commit passed the case, so it may never have worked. It fails from one of "
                "these on:\n",
          stream);
    for (size_t i = 0; i < outcome->suspects.count; i++) {
        const tw_bisect_step *suspect = outcome->suspects.items[i];
        fprintf(stream, "  %s %s ", suspect->commit, i == 0 ? "bad " : "skip");
        put_line("", suspect->subject, stream);
    }
}

void tw_write_bisect_outcome(const tw_bisect_outcome *outcome, const tw_report *report,
                             FILE *stream) {
    if (outcome->logs != NULL) {
        put_line("logs of skipped commits: ", outcome->logs, stream);
    }
    if (outcome->suspects.count == 0) {
        return;
    }
    if (outcome->first_bad_commit != NULL) {
        write_culprit(outcome, stream);
    } else {
        write_range(outcome, stream);
    }
    tw_write_finding(report->findings.items[0], stream);
}
