#include "schema.h"

#include <string.h>

#define KEY(name)                                                                                  \
    { name, TW_MEMBER_KEY, false }
#define COUNT(name)                                                                                \
    { name, TW_MEMBER_COUNT, false }

const tw_table tw_totals_table = {"report",
                                  {COUNT("passed"),
                                   COUNT("failed"),
                                   COUNT("skipped"),
                                   {"excused", TW_MEMBER_COUNT, true},
                                   {"notes", TW_MEMBER_UNION, true}}};

const tw_table tw_findings_table = {"findings",
                                    {KEY("kernel"),
                                     KEY("kind"),
                                     KEY("cause"),
                                     COUNT("count"),
                                     {"cpus", TW_MEMBER_UNION, false},
                                     {"lean", TW_MEMBER_TALLIES, true}}};

const tw_table tw_count_tables[] = {
    {"grid",
     {KEY("op"), KEY("type"), KEY("cpu"), COUNT("passed"), COUNT("skipped"), COUNT("failed")}},
    {"ops",
     {KEY("op"),
      COUNT("elements"),
      COUNT("saturated"),
      COUNT("not_judged"),
      {"never_drawn", TW_MEMBER_INTERSECT, true}}},
    {"kernels",
     {KEY("kernel"),
      KEY("op"),
      COUNT("cases"),
      COUNT("failed"),
      {"needs", TW_MEMBER_UNION, false},
      {"lacked", TW_MEMBER_UNION, true},
      {"errors", TW_MEMBER_COUNTS, false}}},
    {"declined", {KEY("op"), KEY("reason"), COUNT("count")}},
    {"known",
     {{"line", TW_MEMBER_LINE, false},
      KEY("entry"),
      KEY("reason"),
      {"has_kernel", TW_MEMBER_FLAG, false},
      COUNT("reached"),
      COUNT("excused")}},
};

const size_t tw_count_table_count = TW_COUNT(tw_count_tables);

static bool is_count(const json_t *value) {
    return json_is_integer(value) && json_integer_value(value) >= 0 &&
           json_integer_value(value) <= TW_LARGEST_COUNT;
}

static bool is_text(const json_t *value) {
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static bool is_array_of(const json_t *array, bool (*is_item)(const json_t *)) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!is_item(json_array_get(array, i))) {
            return false;
        }
    }
    return json_is_array(array);
}

static bool is_object_of_counts(json_t *object) {
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (!is_count(value)) {
            return false;
        }
    }
    return json_is_object(object);
}

static bool suits(json_t *value, tw_member_role role) {
    switch (role) {
    case TW_MEMBER_KEY:
        return is_text(value);
    case TW_MEMBER_LINE:
    case TW_MEMBER_COUNT:
        return is_count(value);
    case TW_MEMBER_COUNTS:
        return is_array_of(value, is_count) && json_array_size(value) == TW_ERROR_BINS;
    case TW_MEMBER_TALLIES:
        return is_object_of_counts(value);
    case TW_MEMBER_FLAG:
        return json_is_boolean(value);
    default:
        return is_array_of(value, is_text);
    }
}

static bool check_members(const json_t *row, const tw_table *table, tw_error *error) {
    for (const tw_member *member = table->members; member->name != NULL; member++) {
        json_t *value = json_object_get(row, member->name);
        if (value == NULL ? !member->optional : !suits(value, member->role)) {
            return TW_FAIL(error, "`%s` is %s", member->name,
                           value == NULL ? "missing" : "malformed");
        }
    }
    return true;
}

static bool check_rows(const json_t *report, const tw_table *table, tw_error *error) {
    const json_t *rows = json_object_get(report, table->name);
    if (!json_is_array(rows) && (rows != NULL || table == &tw_findings_table)) {
        return TW_FAIL(error, "`%s` is not an array", table->name);
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (!check_members(json_array_get(rows, i), table, error)) {
            return TW_FAIL_IN(error, "%s[%zu]", table->name, i);
        }
    }
    return true;
}

static bool check_origin(const json_t *report, tw_error *error) {
    const size_t format = tw_json_count(report, "format");
    const char *command = tw_json_text(report, "command");
    if (strcmp(tw_json_text(report, "product"), "twincheck") != 0 || format == 0) {
        return TW_FAIL(error, "not a report of twincheck");
    }
    if (format > TW_REPORT_FORMAT) {
        return TW_FAIL(error, "has format %zu, from a later release; this one reads up to %d",
                       format, TW_REPORT_FORMAT);
    }
    return strcmp(command, "run") == 0 || strcmp(command, "merge") == 0 ||
           TW_FAIL(error, "is a report of `%.40s`, and only `run` has shards", command);
}

static bool check_shard(const json_t *shard, tw_error *error) {
    const size_t index = tw_json_count(shard, "index");
    const size_t count = tw_json_count(shard, "count");
    return shard == NULL || (index >= 1 && index <= count && count <= TW_MOST_SHARDS) ||
           TW_FAIL(error, "`shard` is malformed");
}

// The exit status follows the total, so a failure that it leaves out would pass.
static bool check_failures_are_counted(const json_t *report, tw_error *error) {
    const json_t *grid = json_object_get(report, "grid");
    bool shows_failure = json_array_size(json_object_get(report, "findings")) > 0;
    for (size_t i = 0; i < json_array_size(grid); i++) {
        shows_failure = shows_failure || tw_json_count(json_array_get(grid, i), "failed") > 0;
    }
    return !shows_failure || tw_json_count(report, "failed") > 0 ||
           TW_FAIL(error, "it shows failures, but its total of failed cases is 0");
}

bool tw_check_run_report(const json_t *report, tw_error *error) {
    static const tw_table header = {"report",
                                    {KEY("version"),
                                     KEY("seed"),
                                     COUNT("cases"),
                                     KEY("runner"),
                                     {"complete", TW_MEMBER_FLAG, false},
                                     {"errors", TW_MEMBER_UNION, true}}};
    bool ok = check_origin(report, error) && check_members(report, &header, error) &&
              check_members(report, &tw_totals_table, error) &&
              check_shard(json_object_get(report, "shard"), error) &&
              check_rows(report, &tw_findings_table, error);
    for (size_t i = 0; ok && i < tw_count_table_count; i++) {
        ok = check_rows(report, &tw_count_tables[i], error);
    }
    return ok && check_failures_are_counted(report, error);
}
