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
    tw_strings names; // so far, since CI servers drop a test whose name they have seen
} suite;

static void make_name_unique(suite *self, test_case *test) {
    tw_text key = {0};
    tw_text_add(&key, "%s\n%s", test->group, tw_text_string(&test->name));
    size_t uses = 0;
    tw_strings_add(&self->names, tw_text_string(&key));
    for (size_t i = 0; i < self->names.count; i++) {
        uses += tw_same_string(self->names.items[i], tw_text_string(&key));
    }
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
static test_case test_of_counts(const char *group, const tw_outcomes counts) {
    test_case test = {.group = group, .type = "cases"};
    if (counts[TW_FAILED] > 0) {
        test.verdict = FAILURE;
    } else if (counts[TW_PASSED] == 0) {
        test.verdict = SKIP;
    }
    tw_describe_counts(&test.message, counts);
    return test;
}

static void add_grid(suite *self, const tw_report *report) {
    for (size_t i = 0; i < report->grid.count; i++) {
        const tw_grid_row *row = report->grid.items[i];
        test_case test = test_of_counts(row->op, row->outcomes);
        tw_text_add(&test.name, "%s on %s", row->type, row->cpu);
        add_test(self, &test);
    }
}

static void add_finding(suite *self, const tw_finding *finding) {
    test_case test = {
        .group = "findings", .verdict = finding->planted ? PASS : FAILURE, .type = finding->kind};
    // Without counts, so that a server can follow the finding from run to run.
    tw_text_add(&test.name, "%s: %s", finding->kernel, test.type);
    const char *const particulars[] = {finding->cause, finding->vector};
    for (size_t i = 0; i < TW_COUNT(particulars); i++) {
        const char *text = tw_or_empty(particulars[i]);
        tw_text_add(&test.name, "%s%s", text[0] != '\0' ? " " : "", text);
    }
    tw_finding_title(&test.message, finding);
    tw_describe_facts(&test.body, tw_finding_facts(finding));
    add_test(self, &test);
}

static void add_known(suite *self, const tw_report *report, const tw_known_row *row) {
    const bool stale = tw_known_row_is_stale(report, row);
    test_case test = {.group = "known",
                      .verdict = stale && report->strict_known ? FAILURE : SKIP,
                      .type = "stale"};
    if (tw_describe_known(&test.message, report, row)) {
        tw_text_add(&test.name, "%s", row->entry);
        add_test(self, &test);
    }
}

static void add_tests(suite *self, const tw_report *report) {
    test_case whole = test_of_counts(report->command, report->totals);
    tw_text_add(&whole.name, "total");
    if (tw_report_status(report) == TW_EXIT_BROKEN) {
        whole.verdict = ERROR;
        whole.type = "incomplete";
        tw_text_add(&whole.message, "; incomplete: ");
        tw_strings_join(&whole.message, &report->errors, "; ");
    }
    add_test(self, &whole);
    add_grid(self, report);
    for (size_t i = 0; i < report->findings.count; i++) {
        add_finding(self, report->findings.items[i]);
    }
    for (size_t i = 0; i < report->known.count; i++) {
        add_known(self, report, report->known.items[i]);
    }
}

static void put_start_tag(const char *element, const size_t counts[VERDICT_COUNT], FILE *stream) {
    tw_put_markup(stream, "<%s name=\"twincheck\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                  element, counts[PASS] + counts[SKIP] + counts[FAILURE] + counts[ERROR],
                  counts[FAILURE], counts[ERROR]);
}

static void put_properties(const tw_report *report, FILE *stream) {
    tw_labelled settings = tw_report_settings(report);
    fputs("  <properties>\n", stream);
    for (size_t i = 0; i < settings.labels.count; i++) {
        tw_put_markup(stream, "    <property name=\"%s\" value=\"%s\"/>\n",
                      settings.labels.items[i], settings.texts.items[i]);
    }
    fputs("  </properties>\n", stream);
    tw_labelled_free(&settings);
}

// What the text says before its findings, with every name.
static void put_output(const tw_report *report, FILE *stream) {
    tw_text text = {0};
    for (size_t i = 0; i < report->ops.count; i++) {
        tw_text_add(&text, "%s: ", report->ops.items[i]->op);
        tw_describe_elements(&text, report->ops.items[i]);
        tw_text_add(&text, "\n");
    }
    for (size_t i = 0; i < report->kernels.count; i++) {
        tw_text_add(&text, "checked: ");
        tw_describe_kernel(&text, report->kernels.items[i]);
        tw_text_add(&text, "\n");
    }
    for (size_t i = 0; i < report->not_run.count; i++) {
        const tw_not_run_row *row = report->not_run.items[i];
        tw_text_add(&text, "not run: %s: %s\n", row->kernel, row->reason);
    }
    tw_strings_join(&text, &report->notes, "\n");
    tw_put_markup(stream, "  <system-out>%s</system-out>\n", tw_text_string(&text));
    tw_text_free(&text);
}

void tw_write_junit(const tw_report *report, FILE *stream) {
    suite counted = {0};
    add_tests(&counted, report);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", stream);
    put_start_tag("testsuites", counted.counts, stream);
    fputs(">\n", stream);
    put_start_tag("testsuite", counted.counts, stream);
    tw_put_markup(stream, " skipped=\"%zu\" time=\"0\">\n", counted.counts[SKIP]);
    put_properties(report, stream);
    suite written = {.stream = stream};
    add_tests(&written, report);
    tw_strings_free(&written.names);
    put_output(report, stream);
    fputs("</testsuite>\n</testsuites>\n", stream);
}
