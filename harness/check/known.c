#include "known.h"

#include "base/lines.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

size_t tw_op_index(const tw_op *op) {
    size_t index = 0;
    while (tw_ops[index] != op) {
        index++;
    }
    return index;
}

static char *take_word(const char **text) {
    const size_t length = strcspn(*text, " \t");
    tw_text word = {0};
    tw_text_add_bytes(&word, *text, length);
    *text += length + strspn(*text + length, " \t");
    return tw_text_take(&word);
}

static char *trimmed(const char *text, size_t length) {
    const size_t leading = strspn(text, " \t");
    while (length > leading && (text[length - 1] == ' ' || text[length - 1] == '\t')) {
        length--;
    }
    tw_text copy = {0};
    tw_text_add_bytes(&copy, text + leading, length > leading ? length - leading : 0);
    return tw_text_take(&copy);
}

static bool check_kinds(const char *kinds, tw_error *error) {
    static const char *const all[] = {
        TW_KIND_VALUE,     TW_KIND_ROUNDING,    TW_KIND_BIAS,   TW_KIND_UNWRITTEN, TW_KIND_OVERREAD,
        TW_KIND_OVERWRITE, TW_KIND_INPUT_WRITE, TW_KIND_POISON, TW_KIND_ABI,       TW_KIND_CRASH,
        TW_KIND_ILLEGAL,   TW_KIND_HANG,        TW_KIND_SHAPE,  TW_KIND_VALIDATE,  NULL};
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

static bool parse_largest_error(tw_known_entry *entry, const char **rest, tw_error *error) {
    static const char prefix[] = "error<=";
    entry->largest_error = INFINITY;
    if (strncmp(*rest, prefix, strlen(prefix)) != 0) {
        return true;
    }
    char *word = take_word(rest);
    const bool ok = (tw_parse_real(tw_slice_of(word + strlen(prefix)), &entry->largest_error) &&
                     entry->largest_error > 0) ||
                    TW_FAIL(error, "%s: expected a multiple of the allowed error", word);
    free(word);
    return ok;
}

// The predicate has to make sense for some op. The error is that of the op it suits best.
static bool parse_predicate(tw_known_entry *entry, const char *text, tw_error *error) {
    bool any = false;
    size_t furthest = 0;
    for (size_t i = 0; i < tw_op_count; i++) {
        tw_where *where = &entry->wheres[i];
        tw_error cause;
        entry->has_op[i] = tw_where_add(where, tw_ops[i], text, &cause);
        any = any || entry->has_op[i];
        if (!entry->has_op[i] && tw_where_progress(where) > furthest) {
            furthest = tw_where_progress(where);
            *error = cause;
        }
        for (size_t t = 0; entry->has_op[i] && t < where->count; t++) {
            if (where->terms[t].key.form == TW_KEY_SEED) {
                return TW_FAIL(error, "an entry cannot name a seed: describe the cases that fail");
            }
        }
    }
    return any;
}

bool tw_known_add(tw_known *known, const char *line, size_t number, tw_error *error) {
    const char *dashes = strstr(line, "--");
    if (dashes == NULL || dashes[2 + strspn(dashes + 2, " \t")] == '\0') {
        return TW_FAIL(error, "expected KERNEL KIND [PREDICATE] -- REASON, with a reason");
    }
    known->entries = tw_resize(known->entries, known->count + 1, sizeof *known->entries);
    tw_known_entry *entry = &known->entries[known->count++];
    *entry = (tw_known_entry){.line = number,
                              .text = trimmed(line, (size_t)(dashes - line)),
                              .reason = trimmed(dashes + 2, strlen(dashes + 2)),
                              .wheres = tw_allocate(tw_op_count, sizeof(tw_where)),
                              .has_op = tw_allocate(tw_op_count, sizeof(bool))};
    const char *rest = entry->text;
    entry->kernels = take_word(&rest);
    entry->kinds = take_word(&rest);
    return check_kinds(entry->kinds, error) && parse_largest_error(entry, &rest, error) &&
           parse_predicate(entry, rest, error);
}

static bool on_line(void *known, const char *line, size_t number, tw_error *error) {
    return tw_known_add(known, line, number, error);
}

bool tw_known_read(tw_known *known, const char *path, tw_error *error) {
    return tw_read_lines(path, on_line, known, error);
}

void tw_known_free(tw_known *known) {
    for (size_t i = 0; i < known->count; i++) {
        tw_known_entry *entry = &known->entries[i];
        for (size_t op = 0; op < tw_op_count; op++) {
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
    *known = (tw_known){0};
}

bool tw_known_concerns(const tw_known_entry *entry, const char *kernel, const tw_case *c) {
    const size_t op = tw_op_index(c->problem.op);
    return entry->has_op[op] && tw_name_matches(entry->kernels, kernel) &&
           tw_where_matches(&entry->wheres[op], c);
}

const tw_known_entry *tw_known_excuse(const tw_known *known, const char *kernel, const tw_case *c,
                                      const tw_verdict *verdict) {
    for (size_t i = 0; i < known->count; i++) {
        const tw_known_entry *entry = &known->entries[i];
        if (tw_name_matches(entry->kinds, verdict->kind) &&
            verdict->judgement.worst <= entry->largest_error &&
            tw_known_concerns(entry, kernel, c)) {
            return entry;
        }
    }
    return NULL;
}

void tw_known_add_name(tw_text *out, const char *kernel) {
    for (const char *c = kernel; *c != '\0'; c++) {
        const bool special = (unsigned char)*c <= ' ' || strchr("*?[]\\,#", *c) != NULL ||
                             (c[0] == '-' && c[1] == '-');
        tw_text_add_bytes(out, special ? "?" : c, 1);
    }
}
