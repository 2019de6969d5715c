// What `merge` reads: a JSON array of reports. They are merged, then written in every format.
#include "fuzz.h"

#include "report/html.h"
#include "report/junit.h"
#include "report/merge.h"
#include "report/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REPORTS = 4 };

// The result is to be freed.
static char *render(const json_t *report, void (*write)(const json_t *, FILE *)) {
    char *page = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&page, &size);
    write(report, stream);
    fclose(stream);
    for (size_t i = 0; i < size; i++) {
        TW_REQUIRE((unsigned char)page[i] >= ' ' || page[i] == '\n' || page[i] == '\t',
                   "the control character %d reaches the output", page[i]);
    }
    json_t *as_text = json_string(page);
    TW_REQUIRE(as_text != NULL, "the output is not UTF-8:\n%s", page);
    json_decref(as_text);
    return page;
}

static void publish(json_t *report) {
    tw_report_sort(report);
    char *json = json_dumps(report, 0);
    TW_REQUIRE(json != NULL, "the merged report is not JSON");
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

bool tw_fuzz(const uint8_t *data, size_t size) {
    json_t *input = json_loadb((const char *)data, size, JSON_REJECT_DUPLICATES, NULL);
    if (input == NULL) {
        return false;
    }
    tw_named_report reports[MOST_REPORTS];
    size_t count = 0;
    for (; count < MOST_REPORTS && count < json_array_size(input); count++) {
        reports[count] = (tw_named_report){"input", json_array_get(input, count)};
    }
    json_t *whole = tw_merge(reports, count);
    publish(whole);
    const bool accepted = tw_report_status(whole) != TW_EXIT_BROKEN;
    json_decref(whole);
    json_decref(input);
    return accepted;
}
