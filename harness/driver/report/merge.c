#include "merge.h"

#include "base/memory.h"
#include "join.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_GAPS_LISTED = 20 };

typedef struct shard {
    const tw_named_report *source;
    size_t index, count; // a run that was not divided is 1/1
} shard;

typedef struct merger {
    tw_report *whole;
    shard *shards;
    size_t count;
    // A shard that drew nothing, or was cut short, has not met all its CPUs.
    const tw_report *first_complete;
} merger;

static void complain(merger *self, const char *name, tw_error *error) {
    tw_error_prefix(error, "%s", name);
    tw_report_break(self->whole, error->message);
}

// Whether two records agree in their keys.
static bool agree(const tw_schema *schema, const void *own, const void *wanted, tw_error *error) {
    bool same = true;
    for (const tw_member *member = schema->members; same && member->name != NULL; member++) {
        if ((member->traits & TW_KEY) != 0) {
            char *texts[] = {tw_member_text(member, own), tw_member_text(member, wanted)};
            same = tw_same_string(texts[0], texts[1]) ||
                   TW_FAIL(error, "is from another run: its %s is %.300s, not %.300s", member->name,
                           texts[0] != NULL ? texts[0] : "unset",
                           texts[1] != NULL ? texts[1] : "unset");
            free(texts[0]);
            free(texts[1]);
        }
    }
    return same;
}

// What else tells runs apart.
typedef struct set_up {
    tw_strings cpus, known;
} set_up;

static const tw_member set_up_members[] = {
    TW_NAMED("CPU", set_up, cpus, TW_KEY),
    TW_NAMED("list of known failures", set_up, known, TW_KEY),
    {0},
};
static const tw_schema set_up_schema = {sizeof(set_up), set_up_members, NULL};

static int compare_strings(const void *a, const void *b) {
    return strcmp(a, b);
}

static set_up *set_up_of(const tw_report *report) {
    set_up *found = tw_allocate(1, sizeof *found);
    for (size_t i = 0; i < report->grid.count; i++) {
        tw_strings_add_unique(&found->cpus, report->grid.items[i]->cpu);
    }
    for (size_t i = 0; i < report->known.count; i++) {
        tw_strings_add_unique(&found->known, report->known.items[i]->entry);
    }
    tw_list_sort(&found->cpus.any, compare_strings);
    tw_list_sort(&found->known.any, compare_strings);
    return found;
}

static bool belongs(const merger *self, const shard *part, tw_error *error) {
    const tw_report *report = part->source->report;
    const shard *other = &self->shards[0];
    bool same = agree(&tw_report_schema, report, other->source->report, error) &&
                (part->count == other->count ||
                 TW_FAIL(error, "is from another run: its number of shards is %zu, not %zu",
                         part->count, other->count));
    if (same && report->complete && self->first_complete != NULL) {
        set_up *own = set_up_of(report);
        set_up *wanted = set_up_of(self->first_complete);
        same = agree(&set_up_schema, own, wanted, error);
        tw_record_free(&set_up_schema, own);
        tw_record_free(&set_up_schema, wanted);
    }
    return same;
}

// Keeps the shards in order, so that the order of the arguments does not show in the result.
static bool admit(merger *self, const tw_named_report *source, tw_error *error) {
    const tw_shard share = source->report->shard;
    const shard part =
        share.count > 0 ? (shard){source, share.index, share.count} : (shard){source, 1, 1};
    if (self->count > 0 && !belongs(self, &part, error)) {
        return false;
    }
    if (self->first_complete == NULL && source->report->complete) {
        self->first_complete = source->report;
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
    const tw_report *report = part->source->report;
    tw_text causes = {0};
    tw_strings_join(&causes, &report->errors, "; ");
    if (!report->complete && strcmp(tw_text_string(&causes), TW_NOTHING_CHECKED) != 0) {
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

tw_report *tw_merge(const tw_named_report *reports, size_t count) {
    merger self = {.whole = tw_report_new("merge"), .shards = tw_allocate(count, sizeof(shard))};
    for (size_t i = 0; i < count; i++) {
        tw_error error;
        if (!admit(&self, &reports[i], &error)) {
            complain(&self, reports[i].name, &error);
        }
    }
    for (size_t i = 0; i < self.count; i++) {
        check_complete(&self, &self.shards[i]);
        tw_join_shard(self.whole, self.shards[i].source->report);
    }
    if (self.count > 0) {
        tw_set_string(&self.whole->version, self.shards[0].source->report->version);
        check_none_missing(&self);
    }
    free(self.shards);
    return self.whole;
}
