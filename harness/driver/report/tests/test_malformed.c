// Damages each value of a stored report in each way, then merges it and writes every format.
#include "report/html.h"
#include "report/junit.h"
#include "report/merge.h"
#include "report/schema.h"
#include "report/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static json_t *shards[2];
static size_t accepted, refused;

static void write_formats(const json_t *report) {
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

static void merge_shards(void) {
    const tw_named_report reports[] = {{"first", shards[0]}, {"second", shards[1]}};
    tw_error error;
    const bool sound =
        tw_check_run_report(shards[0], &error) && tw_check_run_report(shards[1], &error);
    json_t *whole = tw_merge(reports, TW_COUNT(reports));
    tw_report_sort(whole);
    write_formats(whole);
    if (sound) {
        assert_true(tw_check_run_report(whole, &error));
        accepted++;
    } else {
        assert_int_equal(tw_report_status(whole), TW_EXIT_BROKEN);
        refused++;
    }
    json_decref(whole);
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
    const tw_named_report reports[] = {{"null", json_null()}, {"true", json_true()}};
    for (size_t count = 0; count <= TW_COUNT(reports); count++) {
        json_t *whole = tw_merge(reports, count);
        assert_int_equal(tw_report_status(whole), TW_EXIT_BROKEN);
        write_formats(whole);
        json_decref(whole);
    }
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
