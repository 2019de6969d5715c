// Damages each value of a stored report in each way, then merges it and writes every format.
#include "report/html.h"
#include "report/junit.h"
#include "report/merge.h"
#include "report/text.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static json_t *shards[2];
static size_t accepted, refused;

static void write_formats(const tw_report *report) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    tw_write_junit(report, stream);
    tw_write_html(report, stream);
    fflush(stream);
    assert_null(strstr(text, "<evil"));
    tw_write_text(report, stream);
    fclose(stream);
    assert_null(strchr(text, '\033'));
    free(text);
}

// Null if it is refused. Frees the text.
static tw_report *read_text(char *text) {
    tw_error error;
    FILE *stream = fmemopen(text, strlen(text), "r");
    tw_report *report = tw_read_run_report(stream, "shard", &error);
    assert_true(report != NULL || strncmp(error.message, "shard:", strlen("shard:")) == 0);
    fclose(stream);
    free(text);
    return report;
}

static void check_reads_back(const tw_report *report) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    tw_write_json(report, stream);
    fclose(stream);
    tw_report *again = read_text(text);
    assert_non_null(again);
    assert_int_equal(tw_report_status(again), tw_report_status(report));
    tw_report_free(again);
}

static void merge_shards(void) {
    tw_named_report reports[TW_COUNT(shards)];
    size_t count = 0;
    for (size_t i = 0; i < TW_COUNT(shards); i++) {
        reports[count] = (tw_named_report){"shard", read_text(json_dumps(shards[i], 0))};
        count += reports[count].report != NULL;
    }
    tw_report *whole = tw_merge(reports, count);
    tw_report_sort(whole);
    write_formats(whole);
    if (count == TW_COUNT(shards)) {
        check_reads_back(whole);
        accepted++;
    } else {
        assert_int_equal(tw_report_status(whole), TW_EXIT_BROKEN);
        refused++;
    }
    tw_report_free(whole);
    while (count > 0) {
        tw_report_free(reports[--count].report);
    }
}

// Recurses as deep as the stored reports go.
static void damage_members(json_t *parent, const json_t *replacements) {
    size_t i = 0;
    json_t *replacement = NULL;
    if (json_array_size(parent) > 0) { // its first item stands for all
        json_t *item = json_incref(json_array_get(parent, 0));
        json_array_foreach(replacements, i, replacement) {
            json_array_set(parent, 0, replacement);
            merge_shards();
        }
        json_array_set_new(parent, 0, item);
        damage_members(item, replacements);
    }
    json_t *original = json_copy(parent);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(original, name, value) {
        json_object_del(parent, name);
        merge_shards();
        json_array_foreach(replacements, i, replacement) {
            json_object_set(parent, name, replacement);
            merge_shards();
        }
        json_object_set(parent, name, value);
        damage_members(value, replacements);
    }
    json_decref(original);
}

static void any_damage_is_survived(void **state) {
    (void)state;
    json_t *replacements = json_loads(
        "[null, true, -1, 0, 0.5, 9007199254740992, 9223372036854775807, \"\", \"bias\", "
        "\"\\\"><evil\\u001b\", \"a\\u0000b\", [], [null], [[\"<evil\"]], {}, {\"<evil\": []}]",
        JSON_ALLOW_NUL, NULL);
    damage_members(shards[0], replacements);
    damage_members(shards[1], replacements);
    json_decref(replacements);
    assert_true(accepted > 100 && refused > 100);
}

static void no_report_is_no_pass(void **state) {
    (void)state;
    assert_null(read_text(strdup("null")));
    assert_null(read_text(strdup("{}")));
    tw_report *whole = tw_merge(NULL, 0);
    assert_int_equal(tw_report_status(whole), TW_EXIT_BROKEN);
    write_formats(whole);
    tw_report_free(whole);
}

int main(int argc, char **argv) {
    for (int i = 0; i < 2 && i + 1 < argc; i++) {
        shards[i] = json_load_file(argv[i + 1], 0, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_damage_is_survived),
        cmocka_unit_test(no_report_is_no_pass),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(shards[0]);
    json_decref(shards[1]);
    return failures;
}
