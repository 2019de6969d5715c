#include "entries.h"

#include "base/memory.h"
#include "cases/numbers.h"
#include "judge/known.h"

#include <stdlib.h>

static size_t rank_of(const tw_finding *finding) {
    static const char *const order[] = {TW_KIND_OVERWRITE, TW_KIND_INPUT_WRITE, TW_KIND_OVERREAD,
                                        TW_KIND_CRASH,     TW_KIND_ILLEGAL,     TW_KIND_HANG,
                                        TW_KIND_ABI,       TW_KIND_POISON,      TW_KIND_UNWRITTEN,
                                        TW_KIND_SHAPE,     TW_KIND_VALUE,       TW_KIND_ROUNDING,
                                        TW_KIND_BIAS};
    if (finding->planted) {
        return 0;
    }
    for (size_t i = 0; i < TW_COUNT(order); i++) {
        if (strcmp(finding->kind, order[i]) == 0) {
            return i + 2;
        }
    }
    return 1; // a damaged vector, a missed fault, or a kind from a later release
}

static int compare_gravity(const void *a, const void *b) {
    return (rank_of(a) > rank_of(b)) - (rank_of(a) < rank_of(b));
}

static tw_entry *entry_for(tw_entries *entries, const tw_finding *finding) {
    for (size_t i = 0; finding->group != NULL && !finding->planted && i < entries->count; i++) {
        if (tw_same_string(entries->items[i]->items[0]->group, finding->group)) {
            return entries->items[i];
        }
    }
    return tw_list_add(&entries->any, tw_allocate(1, sizeof(tw_entry)));
}

tw_entries tw_report_entries(const tw_report *report) {
    tw_list sorted = {0};
    for (size_t i = 0; i < report->findings.count; i++) {
        tw_list_add(&sorted, report->findings.items[i]);
    }
    tw_list_sort(&sorted, compare_gravity);
    tw_entries entries = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        tw_list_add(&entry_for(&entries, sorted.items[i])->any, sorted.items[i]);
    }
    free(sorted.items);
    return entries;
}

void tw_entries_free(tw_entries *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i]->any.items);
        free(entries->items[i]);
    }
    free(entries->any.items);
}

static bool has_term(const tw_finding *finding, tw_slice term) {
    tw_slice rest = tw_slice_of(tw_or_empty(finding->cause));
    for (tw_slice own; tw_slice_next(&rest, " ", &own);) {
        if (own.length == term.length && memcmp(own.start, term.start, term.length) == 0) {
            return true;
        }
    }
    return false;
}

static void add_shared_terms(tw_text *out, const tw_entry *entry) {
    tw_slice rest = tw_slice_of(tw_or_empty(entry->items[0]->cause));
    for (tw_slice term; tw_slice_next(&rest, " ", &term);) {
        bool shared = true;
        for (size_t i = 1; i < entry->count; i++) {
            shared = shared && has_term(entry->items[i], term);
        }
        if (shared) {
            tw_text_add(out, " %.*s", (int)term.length, term.start);
        }
    }
}

static void add_joint_excuse(tw_text *out, const tw_entry *entry) {
    tw_strings kernels = {0};
    tw_strings kinds = {0};
    for (size_t i = 0; i < entry->count; i++) {
        tw_strings_add_unique(&kernels, entry->items[i]->kernel);
        tw_strings_add_unique(&kinds, entry->items[i]->kind);
    }
    for (size_t i = 0; i < kernels.count; i++) {
        tw_text_separate(out, ",");
        tw_known_add_name(out, kernels.items[i]);
    }
    tw_text_add(out, " ");
    tw_strings_join(out, &kinds, ",");
    add_shared_terms(out, entry);
    tw_text_add(out, " -- REASON");
    tw_strings_free(&kernels);
    tw_strings_free(&kinds);
}

tw_labelled tw_entry_facts(const tw_entry *entry) {
    tw_finding first = *entry->items[0];
    tw_text text = {0};
    if (entry->count > 1) {
        add_joint_excuse(&text, entry);
        first.known_entry = text.characters;
    }
    tw_labelled facts = tw_finding_facts(&first);
    for (size_t i = 1; i < entry->count; i++) {
        tw_text_clear(&text);
        tw_finding_title(&text, entry->items[i]);
        tw_text_add(&text, ": ");
        tw_text_add_shell_word(&text, entry->items[i]->line);
        tw_add_fact(&facts, "also", text.characters);
    }
    tw_text_free(&text);
    return facts;
}
