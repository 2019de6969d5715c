#include "join.h"

#include "judge/judge.h"
#include "schema.h"

static json_t *sum(const json_t *a, const json_t *b) {
    const json_int_t total = json_integer_value(a) + json_integer_value(b);
    return json_integer(total < TW_LARGEST_COUNT ? total : TW_LARGEST_COUNT);
}

static void add_tallies(json_t *into, json_t *from) {
    const char *name = NULL;
    const json_t *count = NULL;
    json_object_foreach(from, name, count) {
        json_object_set_new(into, name, sum(json_object_get(into, name), count));
    }
}

static void join_member(json_t *row, const tw_member *member, json_t *value) {
    json_t *own = json_object_get(row, member->name);
    size_t i = 0;
    const json_t *item = NULL;
    if (own == NULL) {
        json_object_set_new(row, member->name, json_deep_copy(value));
    } else if (member->role == TW_MEMBER_COUNT) {
        json_object_set_new(row, member->name, sum(own, value));
    } else if (member->role == TW_MEMBER_COUNTS) {
        json_array_foreach(value, i, item) {
            json_array_set_new(own, i, sum(json_array_get(own, i), item));
        }
    } else if (member->role == TW_MEMBER_TALLIES) {
        add_tallies(own, value);
    } else if (member->role == TW_MEMBER_FLAG && json_is_true(value)) {
        json_object_set(row, member->name, value);
    } else if (member->role == TW_MEMBER_UNION) {
        json_array_foreach(value, i, item) {
            tw_json_add_unique(own, json_string_value(item));
        }
    } else if (member->role == TW_MEMBER_INTERSECT) {
        tw_json_keep_common(own, value);
    }
}

static void join_members(json_t *into, const json_t *from, const tw_table *table) {
    for (const tw_member *member = table->members; member->name != NULL; member++) {
        json_t *value = json_object_get(from, member->name);
        if (value != NULL) {
            join_member(into, member, value);
        }
    }
}

static json_t *key_of(const json_t *row, const tw_table *table) {
    json_t *key = json_object();
    for (const tw_member *member = table->members; member->name != NULL; member++) {
        if (member->role == TW_MEMBER_KEY || member->role == TW_MEMBER_LINE) {
            json_object_set(key, member->name, json_object_get(row, member->name));
        }
    }
    return key;
}

static void take_one(json_t *counts, const char *from, const char *to) {
    if (tw_json_count(counts, from) > 0) {
        json_object_set_new(counts, from, tw_json_size(tw_json_count(counts, from) - 1));
        if (to != NULL) {
            tw_json_add_count(counts, to, 1);
        }
    }
}

// A run counts one passing case as failed for each biased kernel, and so has every shard.
static void uncount_bias(json_t *whole, const json_t *finding) {
    const char *line = tw_json_text(finding, "first_case");
    const char *type = strstr(line, " type=");
    type = type != NULL ? type + strlen(" type=") : "";
    json_t *op = json_object_get(finding, "op");
    json_t *cell =
        json_pack("{sO? so? sO?}", "op", op, "type", json_stringn(type, strcspn(type, " ")), "cpu",
                  json_array_get(json_object_get(finding, "cpus"), 0));
    json_t *kernel = json_pack("{sO sO?}", "kernel", json_object_get(finding, "kernel"), "op", op);
    take_one(whole, "failed", "passed");
    take_one(tw_report_find(whole, "grid", cell), "failed", "passed");
    take_one(tw_report_find(whole, "kernels", kernel), "failed", NULL);
    json_decref(cell);
    json_decref(kernel);
}

static bool is_better_example(const json_t *finding, const json_t *other) {
    const bool reproduces = json_is_true(json_object_get(finding, "reproduces"));
    if (reproduces != json_is_true(json_object_get(other, "reproduces"))) {
        return reproduces;
    }
    return strlen(tw_json_text(finding, "case")) < strlen(tw_json_text(other, "case"));
}

static void join_finding(json_t *whole, const json_t *finding) {
    const bool is_bias = strcmp(tw_json_text(finding, "kind"), TW_KIND_BIAS) == 0;
    json_t *key = key_of(finding, &tw_findings_table);
    if (is_bias) { // a run has one for each CPU
        json_object_set(key, "cpus", json_object_get(finding, "cpus"));
    }
    json_t *earlier = tw_report_find(whole, "findings", key);
    json_decref(key);
    json_t *later = json_deep_copy(finding);
    if (earlier == NULL) {
        json_array_append_new(tw_json_list(whole, "findings"), later);
        return;
    }
    if (is_better_example(later, earlier)) {
        json_t *swapped = json_copy(earlier);
        json_object_clear(earlier);
        json_object_update_new(earlier, later);
        later = swapped;
    }
    join_members(earlier, later, &tw_findings_table);
    if (is_bias) {
        uncount_bias(whole, later);
    }
    json_decref(later);
}

void tw_join_shard(json_t *whole, const json_t *shard) {
    size_t i = 0;
    const json_t *row = NULL;
    join_members(whole, shard, &tw_totals_table);
    for (const tw_table *table = tw_count_tables; table < tw_count_tables + tw_count_table_count;
         table++) {
        json_array_foreach(json_object_get(shard, table->name), i, row) {
            join_members(tw_report_row(whole, table->name, key_of(row, table)), row, table);
        }
    }
    json_array_foreach(json_object_get(shard, "findings"), i, row) {
        join_finding(whole, row);
    }
}
