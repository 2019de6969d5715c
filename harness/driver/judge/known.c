#include "known.h"

#include "base/lines.h"
#include "base/memory.h"
#include "cases/line.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

static const char no_break_space[] = "\xc2\xa0";

bool tw_name_matches(const char *patterns, const char *name) {
    bool matches = strcmp(patterns, name) == 0;
    tw_slice rest = tw_slice_of(patterns);
    for (tw_slice item; !matches && tw_slice_next(&rest, ",", &item);) {
        char pattern[256];
        snprintf(pattern, sizeof pattern, "%.*s", (int)item.length, item.start);
        matches = fnmatch(pattern, name, 0) == 0;
    }
    return matches;
}

// With single plain spaces between its words, and none at the ends.
static char *tidied(const char *text, size_t length) {
    tw_text copy = {0};
    bool after_space = false;
    for (const char *c = text; c < text + length; c++) {
        const bool is_wide = strncmp(c, no_break_space, 2) == 0;
        const bool is_space = is_wide || *c == ' ' || *c == '\t';
        if (!is_space) {
            tw_text_separate(&copy, after_space ? " " : "");
            tw_text_add_bytes(&copy, c, 1);
        }
        after_space = is_space;
        c += is_wide;
    }
    return tw_text_take(&copy);
}

// Takes a word from tidy text. A space beside a comma does not end it.
static char *take_list(const char **text) {
    tw_text list = {0};
    for (bool more = true; more;) {
        const size_t length = strcspn(*text, " ");
        tw_text_add_bytes(&list, *text, length);
        more = length > 0 && (*text)[length - 1] == ',';
        *text += length + ((*text)[length] == ' ');
        more = more || **text == ',';
    }
    return tw_text_take(&list);
}

static bool check_kinds(const char *kinds, tw_error *error) {
    // Nothing fails as `validate` any more, but files from 0.1.0 may name it.
    static const char *const all[] = {
        TW_KIND_VALUE,     TW_KIND_ROUNDING,    TW_KIND_BIAS,   TW_KIND_UNWRITTEN, TW_KIND_OVERREAD,
        TW_KIND_OVERWRITE, TW_KIND_INPUT_WRITE, TW_KIND_POISON, TW_KIND_ABI,       TW_KIND_CRASH,
        TW_KIND_ILLEGAL,   TW_KIND_HANG,        TW_KIND_SHAPE,  "validate",        NULL};
    const tw_field field = {.choices = all};
    tw_slice rest = tw_slice_of(kinds);
    tw_value value;
    for (tw_slice kind; tw_slice_next(&rest, ",", &kind);) {
        if (!tw_parse_value(&field, kind, &value, error)) {
            return TW_FAIL_IN(error, "the kind '%.*s'", TW_SLICE(kind));
        }
    }
    return true;
}

static bool parse_largest_error(tw_known_entry *entry, tw_slice word, tw_error *error) {
    static const char prefix[] = "error<=";
    const size_t skipped = strlen(prefix);
    if (isfinite(entry->largest_error)) {
        return TW_FAIL(error, "error<=N is given twice");
    }
    if (strncmp(word.start, prefix, skipped) != 0 ||
        !tw_parse_real((tw_slice){word.start + skipped, word.length - skipped},
                       &entry->largest_error) ||
        !(entry->largest_error > 0)) {
        return TW_FAIL(error, "%.*s: expected error<=N, a multiple of the allowed error",
                       TW_SLICE(word));
    }
    // On any other kind the limit would seem to narrow the entry, and do nothing.
    tw_slice rest = tw_slice_of(entry->kinds);
    for (tw_slice kind; tw_slice_next(&rest, ",", &kind);) {
        if (!tw_slice_is(kind, TW_KIND_VALUE) && !tw_slice_is(kind, TW_KIND_ROUNDING) &&
            !tw_slice_is(kind, TW_KIND_BIAS)) {
            return TW_FAIL(error, "a failure of kind %.*s has no size for error<=N to limit",
                           TW_SLICE(kind));
        }
    }
    return true;
}

// The predicate has to make sense for some op. The error is that of the op it suits best.
static bool parse_predicate(tw_known_entry *entry, const char *text, tw_error *error) {
    bool any = false;
    size_t furthest = 0;
    for (size_t i = 0; i < tw_registered_count(); i++) {
        tw_where *where = &entry->wheres[i];
        tw_error cause;
        entry->has_op[i] = tw_where_add(where, tw_registered_op(i), text, &cause);
        any = any || entry->has_op[i];
        if (!entry->has_op[i] && tw_where_progress(where) > furthest) {
            furthest = tw_where_progress(where);
            *error = cause;
        }
        for (size_t t = 0; entry->has_op[i] && t < where->count; t++) {
            if (where->terms[t].subject.key.form == TW_KEY_SEED) {
                return TW_FAIL(error, "an entry cannot name a seed: describe the cases that fail");
            }
        }
    }
    return any;
}

// The words after the kernels: kinds, then the predicate's terms and `error<=N` in any order.
static bool parse_conditions(tw_known_entry *entry, const char *words, tw_error *error) {
    entry->kinds = take_list(&words);
    bool ok = entry->kinds[0] != '\0' ? check_kinds(entry->kinds, error)
                                      : TW_FAIL(error, "expected KERNEL KIND before the --");
    tw_text predicate = {0};
    tw_slice rest = tw_slice_of(words);
    for (tw_slice word; ok && tw_slice_next(&rest, " ", &word);) {
        if (tw_slice_is((tw_slice){word.start, strcspn(word.start, " <>=!")}, "error")) {
            ok = parse_largest_error(entry, word, error);
        } else {
            tw_text_add(&predicate, "%.*s ", (int)word.length, word.start);
        }
    }
    ok = ok && parse_predicate(entry, tw_text_string(&predicate), error);
    tw_text_free(&predicate);
    return ok;
}

bool tw_known_add(tw_known *known, const char *line, size_t number, tw_error *error) {
    const char *dashes = strstr(line, "--");
    const char *reason = dashes != NULL ? dashes + 2 : "";
    known->entries = tw_resize(known->entries, known->count + 1, sizeof *known->entries);
    tw_known_entry *entry = &known->entries[known->count++];
    *entry = (tw_known_entry){.line = number,
                              .text = tidied(line, dashes != NULL ? (size_t)(dashes - line) : 0),
                              .reason = tidied(reason, strlen(reason)),
                              .largest_error = INFINITY,
                              .wheres = tw_allocate(tw_registered_count(), sizeof(tw_where)),
                              .has_op = tw_allocate(tw_registered_count(), sizeof(bool))};
    if (entry->reason[0] == '\0') {
        return TW_FAIL(error, "expected KERNEL KIND [PREDICATE] -- REASON, with a reason");
    }
    for (const char *c = entry->text; *c != '\0'; c++) {
        if (tw_hidden_length(c) > 0) {
            return TW_FAIL(error, "found a control character in '%.60s'", entry->text);
        }
    }
    const char *rest = entry->text;
    entry->kernels = take_list(&rest);
    if (strchr(rest, '#') != NULL) {
        return TW_FAIL(error, "a comment needs a line of its own, or a place in the reason");
    }
    char *words = tw_normalize_words(rest);
    const bool ok = parse_conditions(entry, words, error);
    free(words);
    return ok;
}

static bool on_line(void *known, const char *line, size_t number, tw_error *error) {
    return tw_known_add(known, line, number, error);
}

bool tw_known_read(tw_known *known, const char *path, tw_error *error) {
    known->path = strcmp(path, "-") != 0 ? realpath(path, NULL) : NULL;
    known->path = known->path != NULL ? known->path : tw_duplicate_string(path);
    return tw_read_lines(path, on_line, known, error);
}

void tw_known_free(tw_known *known) {
    for (size_t i = 0; i < known->count; i++) {
        tw_known_entry *entry = &known->entries[i];
        for (size_t op = 0; op < tw_registered_count(); op++) {
            tw_where_free(&entry->wheres[op]);
        }
        free(entry->text);
        free(entry->reason);
        free(entry->kernels);
        free(entry->kinds);
        free(entry->wheres);
        free(entry->has_op);
    }
    free(known->entries);
    free(known->path);
    *known = (tw_known){0};
}

bool tw_known_concerns(const tw_known_entry *entry, const char *kernel, const tw_case *c) {
    const size_t op = tw_op_index(c->problem.op);
    return entry->has_op[op] && tw_name_matches(entry->kernels, kernel) &&
           tw_where_matches(&entry->wheres[op], c);
}

bool tw_known_covers(const tw_known_entry *entry, const char *kernel, const tw_case *c,
                     const char *kind, double error) {
    return tw_name_matches(entry->kinds, kind) && error <= entry->largest_error &&
           tw_known_concerns(entry, kernel, c);
}

static const tw_known_entry *find_entry(const tw_known *known, const char *kernel, const tw_case *c,
                                        const char *kind, double error) {
    for (size_t i = 0; known != NULL && i < known->count; i++) {
        if (tw_known_covers(&known->entries[i], kernel, c, kind, error)) {
            return &known->entries[i];
        }
    }
    return NULL;
}

bool tw_known_excuses(const tw_known *known, const char *kernel, const tw_case *c, const char *kind,
                      double error) {
    return find_entry(known, kernel, c, kind, error) != NULL;
}

const tw_known_entry *tw_known_excuse(const tw_known *known, const char *kernel, const tw_case *c,
                                      const tw_verdict *verdict) {
    return find_entry(known, kernel, c, verdict->kind, verdict->judgement.worst);
}

void tw_known_add_name(tw_text *out, const char *kernel) {
    for (const char *c = kernel; *c != '\0';) {
        const bool special = strchr(" *?[]\\,#", *c) != NULL || (c[0] == '-' && c[1] == '-');
        const size_t masked = special                              ? 1
                              : strncmp(c, no_break_space, 2) == 0 ? 2
                                                                   : tw_hidden_length(c);
        tw_text_add_bytes(out, masked > 0 ? "???" : c, masked > 0 ? masked : 1); // a `?` is a byte
        c += masked > 0 ? masked : 1;
    }
}
