// The end of a bisection, as text.
#include "bisect.h"
#include "report/text.h"

enum { MOST_FILES = 40 };

static void put_line(const char *label, const char *text, FILE *stream) {
    fputs(label, stream);
    tw_put_visible_line(text, stream);
}

static void write_culprit(const json_t *report, const json_t *culprit, FILE *stream) {
    const json_t *files = json_object_get(report, "files");
    put_line("first bad commit: ", tw_json_text(culprit, "commit"), stream);
    put_line("  subject  ", tw_json_text(culprit, "subject"), stream);
    for (size_t i = 0; i < json_array_size(files) && i < MOST_FILES; i++) {
        put_line(i == 0 ? "  changed  " : "           ",
                 json_string_value(json_array_get(files, i)), stream);
    }
    if (json_array_size(files) > MOST_FILES) {
        fprintf(stream, "           and %zu more\n", json_array_size(files) - MOST_FILES);
    }
}

static void write_range(const json_t *report, const json_t *suspects, FILE *stream) {
    fputs(json_is_true(json_object_get(report, "seen_good"))
              ? "Skipped commits leave the range open. The fault came with one of these:\n"
              : "No commit passed the case, so it may never have worked. It fails from one of "
                "these on:\n",
          stream);
    for (size_t i = 0; i < json_array_size(suspects); i++) {
        const json_t *suspect = json_array_get(suspects, i);
        fprintf(stream, "  %s %s ", tw_json_text(suspect, "commit"), i == 0 ? "bad " : "skip");
        put_line("", tw_json_text(suspect, "subject"), stream);
    }
}

void tw_write_bisect_outcome(const json_t *report, FILE *stream) {
    const json_t *suspects = json_object_get(report, "suspects");
    if (json_object_get(report, "logs") != NULL) {
        put_line("logs of skipped commits: ", tw_json_text(report, "logs"), stream);
    }
    if (json_array_size(suspects) == 0) {
        return;
    }
    if (json_object_get(report, "first_bad_commit") != NULL) {
        write_culprit(report, json_array_get(suspects, 0), stream);
    } else {
        write_range(report, suspects, stream);
    }
    tw_write_finding(json_array_get(json_object_get(report, "findings"), 0), stream);
}
