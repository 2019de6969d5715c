#include "merge.h"

#include "base/memory.h"
#include "join.h"
#include "schema.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GAPS_LISTED = 20 };

// The members that say which run a report belongs to.
static const char *const settings[] = {"version",  "runner", "seed",         "cases",
                                       "only_ops", "where",  "only_kernels", "strict_known"};

typedef struct shard {
    const tw_named_report *source;
    size_t index, count; // a run that was not divided is 1/1
} shard;

typedef struct merger {
    json_t *whole;
    shard *shards;
    size_t count;
    json_t *identity; // of the run
} merger;

static void complain(merger *self, const char *name, tw_error *error) {
    tw_error_prefix(error, "%s", name);
    tw_report_break(self->whole, error->message);
}

static bool is_earlier_text(const json_t *a, const json_t *b) {
    return strcmp(json_string_value(a), json_string_value(b)) < 0;
}

// The different values of one member in a table, as an array.
static json_t *column_of(const json_t *report, const char *table, const char *member) {
    json_t *values = json_array();
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(report, table), i, row) {
        tw_json_add_unique(values, tw_json_text(row, member));
    }
    tw_json_sort(values, is_earlier_text);
    return values;
}

static json_t *identify(const shard *part) {
    const json_t *report = part->source->report;
    json_t *identity = json_object();
    for (size_t i = 0; i < TW_COUNT(settings); i++) {
        json_t *value = json_object_get(report, settings[i]);
        json_object_set(identity, settings[i], value != NULL ? value : json_null());
    }
    json_object_set_new(identity, "number of shards", tw_json_size(part->count));
    // A shard that drew nothing, or was cut short, has not met all its CPUs.
    if (json_is_true(json_object_get(report, "complete"))) {
        json_object_set_new(identity, "CPU", column_of(report, "grid", "cpu"));
        json_object_set_new(identity, "list of known failures",
                            column_of(report, "known", "entry"));
    }
    return identity;
}

static bool refuse_as_foreign(const char *what, const json_t *own, const json_t *wanted,
                              tw_error *error) {
    char *texts[] = {json_dumps(own, JSON_ENCODE_ANY | JSON_ENSURE_ASCII),
                     json_dumps(wanted, JSON_ENCODE_ANY | JSON_ENSURE_ASCII)};
    tw_error_set(error, "is from another run: its %s is %.300s, not %.300s", what,
                 json_is_null(own) ? "unset" : texts[0], json_is_null(wanted) ? "unset" : texts[1]);
    free(texts[0]);
    free(texts[1]);
    return false;
}

static bool belongs(merger *self, const shard *part, tw_error *error) {
    json_t *identity = identify(part);
    const char *what = NULL;
    const json_t *own = NULL;
    bool same = true;
    json_object_foreach(identity, what, own) {
        const json_t *wanted = json_object_get(self->identity, what);
        same = same && (wanted == NULL || json_equal(own, wanted) ||
                        refuse_as_foreign(what, own, wanted, error));
    }
    if (same) {
        json_object_update_missing(self->identity, identity);
    }
    json_decref(identity);
    return same;
}

// Keeps the shards in order, so that the order of the arguments does not show in the result.
static bool admit(merger *self, const tw_named_report *source, tw_error *error) {
    if (!tw_check_run_report(source->report, error)) {
        return false;
    }
    const json_t *share = json_object_get(source->report, "shard");
    const shard part = {source, share != NULL ? tw_json_count(share, "index") : 1,
                        share != NULL ? tw_json_count(share, "count") : 1};
    if (!belongs(self, &part, error)) {
        return false;
    }
    size_t place = self->count;
    while (place > 0 && self->shards[place - 1].index > part.index) {
        place--;
    }
    if (place > 0 && self->shards[place - 1].index == part.index) {
        return TW_FAIL(error, "repeats shard %zu/%zu, which is in %s", part.index, part.count,
                       self->shards[place - 1].source->name);
    }
    memmove(&self->shards[place + 1], &self->shards[place], (self->count++ - place) * sizeof part);
    self->shards[place] = part;
    return true;
}

// A small shard may well have checked nothing. What matters is whether the run has.
static void check_complete(merger *self, const shard *part) {
    const json_t *report = part->source->report;
    tw_text causes = {0};
    tw_json_join(&causes, json_object_get(report, "errors"), "; ");
    if (!json_is_true(json_object_get(report, "complete")) &&
        strcmp(tw_text_string(&causes), TW_NOTHING_CHECKED) != 0) {
        tw_error error;
        tw_error_set(&error, "is incomplete%s%s", causes.length > 0 ? ": " : "",
                     tw_text_string(&causes));
        complain(self, part->source->name, &error);
    }
    tw_text_free(&causes);
}

static void check_none_missing(merger *self) {
    const size_t total = self->shards[0].count;
    const size_t missing = total - self->count;
    tw_text message = {0};
    tw_text_add(&message, "missing shard%s", missing == 1 ? "" : "s");
    for (size_t i = 0, gaps = 0; i <= self->count && gaps <= MOST_GAPS_LISTED; i++) {
        const size_t first = i > 0 ? self->shards[i - 1].index + 1 : 1;
        const size_t end = i < self->count ? self->shards[i].index : total + 1;
        if (first == end) {
            continue;
        }
        tw_text_add(&message, "%s", gaps > 0 ? ", " : " ");
        if (gaps++ == MOST_GAPS_LISTED) {
            tw_text_add(&message, "...");
        } else if (first + 1 == end) {
            tw_text_add(&message, "%zu", first);
        } else {
            tw_text_add(&message, "%zu-%zu", first, end - 1);
        }
    }
    tw_text_add(&message, " of %zu", total);
    if (missing > 0) {
        tw_report_break(self->whole, tw_text_string(&message));
    }
    tw_text_free(&message);
}

static void join_all(merger *self) {
    for (size_t i = 0; i < TW_COUNT(settings); i++) {
        json_t *value = json_object_get(self->identity, settings[i]);
        if (!json_is_null(value)) {
            json_object_set(self->whole, settings[i], value);
        }
    }
    for (size_t i = 0; i < self->count; i++) {
        check_complete(self, &self->shards[i]);
        tw_join_shard(self->whole, self->shards[i].source->report);
    }
    check_none_missing(self);
}

json_t *tw_merge(const tw_named_report *reports, size_t count) {
    merger self = {.whole = tw_report_new("merge"),
                   .shards = tw_allocate(count, sizeof(shard)),
                   .identity = json_object()};
    for (size_t i = 0; i < count; i++) {
        tw_error error;
        if (!admit(&self, &reports[i], &error)) {
            complain(&self, reports[i].name, &error);
        }
    }
    if (self.count > 0) {
        join_all(&self);
    }
    json_decref(self.identity);
    free(self.shards);
    return self.whole;
}
