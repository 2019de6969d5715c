#include "junit.h"

#include "markup.h"
#include "wording.h"

typedef enum verdict { PASS, SKIP, FAILURE, ERROR, VERDICT_COUNT } verdict;

typedef struct test_case {
    const char *group;
    tw_text name;
    verdict verdict;
    const char *type; // of a failure or an error
    tw_text message, body;
} test_case;

// The totals come first in the file, so the tests are gone through twice: first without a stream.
typedef struct suite {
    FILE *stream;
    size_t counts[VERDICT_COUNT];
    json_t *uses; // of each name, since CI servers drop a test whose name they have seen
} suite;

static void make_name_unique(suite *self, test_case *test) {
    tw_text key = {0};
    tw_text_add(&key, "%s\n%s", test->group, tw_text_string(&test->name));
    tw_json_add_count(self->uses, tw_text_string(&key), 1);
    const size_t uses = tw_json_count(self->uses, tw_text_string(&key));
    if (uses > 1) {
        tw_text_add(&test->name, " (%zu)", uses);
    }
    tw_text_free(&key);
}

static void put_test(const test_case *test, FILE *stream) {
    const char *message = tw_text_string(&test->message);
    tw_put_markup(stream, "  <testcase classname=\"twincheck.%s\" name=\"%s\" time=\"0\">",
                  test->group, tw_text_string(&test->name));
    if (test->verdict == PASS) {
        tw_put_markup(stream, "<system-out>%s</system-out>", message);
    } else if (test->verdict == SKIP) {
        tw_put_markup(stream, "<skipped message=\"%s\"/>", message);
    } else {
        const char *element = test->verdict == FAILURE ? "failure" : "error";
        tw_put_markup(stream, "<%s type=\"%s\" message=\"%s\">%s</%s>", element, test->type,
                      message, test->body.length > 0 ? tw_text_string(&test->body) : message,
                      element);
    }
    fputs("</testcase>\n", stream);
}

// Frees the test's texts.
static void add_test(suite *self, test_case *test) {
    self->counts[test->verdict]++;
    if (self->stream != NULL) {
        make_name_unique(self, test);
        put_test(test, self->stream);
    }
    tw_text_free(&test->name);
    tw_text_free(&test->message);
    tw_text_free(&test->body);
}

// Of the report itself, or of a row of its grid.
static test_case test_of_counts(const char *group, const json_t *counts) {
    test_case test = {.group = group, .type = "cases"};
    if (tw_json_count(counts, "failed") > 0) {
        test.verdict = FAILURE;
    } else if (tw_json_count(counts, "passed") == 0) {
        test.verdict = SKIP;
    }
    tw_describe_counts(&test.message, counts);
    return test;
}

static void add_grid(suite *self, const json_t *report) {
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, "grid"), i, row) {
        test_case test = test_of_counts(tw_json_text(row, "op"), row);
        tw_text_add(&test.name, "%s on %s", tw_json_text(row, "type"), tw_json_text(row, "cpu"));
        add_test(self, &test);
    }
}

static void add_finding(suite *self, const json_t *finding) {
    test_case test = {.group = "findings",
                      .verdict = tw_finding_is_planted(finding) ? PASS : FAILURE,
                      .type = tw_json_text(finding, "kind")};
    // Without counts, so that a server can follow the finding from run to run.
    tw_text_add(&test.name, "%s: %s", tw_json_text(finding, "kernel"), test.type);
    static const char *const particulars[] = {"cause", "vector"};
    for (size_t i = 0; i < TW_COUNT(particulars); i++) {
        const char *text = tw_json_text(finding, particulars[i]);
        tw_text_add(&test.name, "%s%s", text[0] != '\0' ? " " : "", text);
    }
    tw_finding_title(&test.message, finding);
    tw_finding_body(&test.body, finding);
    add_test(self, &test);
}

static void add_known(suite *self, const json_t *report, const json_t *row) {
    const bool stale = tw_known_row_is_stale(report, row);
    const bool strict = json_is_true(json_object_get(report, "strict_known"));
    test_case test = {
        .group = "known", .verdict = stale && strict ? FAILURE : SKIP, .type = "stale"};
    if (tw_describe_known(&test.message, report, row)) {
        tw_text_add(&test.name, "%s", tw_json_text(row, "entry"));
        add_test(self, &test);
    }
}

static void add_tests(suite *self, const json_t *report) {
    test_case whole = test_of_counts(tw_json_text(report, "command"), report);
    tw_text_add(&whole.name, "total");
    if (tw_report_status(report) == TW_EXIT_BROKEN) {
        whole.verdict = ERROR;
        whole.type = "incomplete";
        tw_text_add(&whole.message, "; incomplete: ");
        tw_json_join(&whole.message, json_object_get(report, "errors"), "; ");
    }
    add_test(self, &whole);
    add_grid(self, report);
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, "findings"), i, row) {
        add_finding(self, row);
    }
    json_array_foreach(json_object_get(report, "known"), i, row) {
        add_known(self, report, row);
    }
}

static void put_start_tag(const char *element, const size_t counts[VERDICT_COUNT], FILE *stream) {
    tw_put_markup(stream, "<%s name=\"twincheck\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                  element, counts[PASS] + counts[SKIP] + counts[FAILURE] + counts[ERROR],
                  counts[FAILURE], counts[ERROR]);
}

static void put_properties(const json_t *report, FILE *stream) {
    json_t *settings = tw_report_settings(report);
    const char *name = NULL;
    const json_t *value = NULL;
    fputs("  <properties>\n", stream);
    json_object_foreach(settings, name, value) {
        tw_put_markup(stream, "    <property name=\"%s\" value=\"%s\"/>\n", name,
                      json_string_value(value));
    }
    fputs("  </properties>\n", stream);
    json_decref(settings);
}

void tw_write_junit(const json_t *report, FILE *stream) {
    suite census = {0};
    add_tests(&census, report);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    put_start_tag("testsuites", census.counts, stream);
    fputs(">\n", stream);
    put_start_tag("testsuite", census.counts, stream);
    tw_put_markup(stream, " skipped=\"%zu\" time=\"0\">\n", census.counts[SKIP]);
    put_properties(report, stream);
    suite written = {.stream = stream, .uses = json_object()};
    add_tests(&written, report);
    json_decref(written.uses);
    tw_text notes = {0};
    tw_json_join(&notes, json_object_get(report, "notes"), "\n");
    tw_put_markup(stream, "  <system-out>%s</system-out>\n</testsuite>\n</testsuites>\n",
                  tw_text_string(&notes));
    tw_text_free(&notes);
}
