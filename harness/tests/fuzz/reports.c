// What `merge` reads: a JSON array of reports. They are merged, then written in every format.
#include "fuzz.h"

#include "report/html.h"
#include "report/junit.h"
#include "report/merge.h"
#include "report/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REPORTS = 4 };

// The result is to be freed.
static char *render(const tw_report *report, void (*write)(const tw_report *, FILE *)) {
    char *page = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&page, &size);
    write(report, stream);
    fclose(stream);
    for (size_t i = 0; i < size; i++) {
        TW_REQUIRE((unsigned char)page[i] >= ' ' || page[i] == '\n' || page[i] == '\t',
                   "the control character %d reaches the output", page[i]);
    }
    TW_REQUIRE(tw_is_utf8(page), "the output is not UTF-8:\n%s", page);
    return page;
}

static void publish(tw_report *report) {
    tw_report_sort(report);
    char *json = render(report, tw_write_json);
    char *text = render(report, tw_write_text);
    char *junit = render(report, tw_write_junit);
    char *html = render(report, tw_write_html);
    TW_REQUIRE(strstr(html, "<script") == NULL && strstr(junit, "<script") == NULL,
               "text from a report has become markup");
    const bool alarming = strstr(junit, "<failure") != NULL || strstr(junit, "<error") != NULL;
    TW_REQUIRE(alarming == (tw_report_status(report) != TW_EXIT_PASSED),
               "JUnit disagrees with exit status %d:\n%s", tw_report_status(report), junit);
    free(json);
    free(text);
    free(junit);
    free(html);
}

// Null if it is refused.
static tw_report *read_report(const json_t *value) {
    tw_error ignored;
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    FILE *stream = fmemopen(text, strlen(text), "r");
    tw_report *report = tw_read_run_report(stream, "input", &ignored);
    fclose(stream);
    free(text);
    return report;
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    json_t *input = json_loadb((const char *)data, size, JSON_REJECT_DUPLICATES, NULL);
    if (input == NULL) {
        return false;
    }
    tw_named_report reports[MOST_REPORTS];
    size_t count = 0;
    for (size_t i = 0; i < MOST_REPORTS && i < json_array_size(input); i++) {
        reports[count] = (tw_named_report){"input", read_report(json_array_get(input, i))};
        count += reports[count].report != NULL;
    }
    tw_report *whole = tw_merge(reports, count);
    publish(whole);
    const bool accepted =
        count == json_array_size(input) && tw_report_status(whole) != TW_EXIT_BROKEN;
    tw_report_free(whole);
    while (count > 0) {
        tw_report_free(reports[--count].report);
    }
    json_decref(input);
    return accepted;
}
