// Writes vectors, one at a time, from case lines or from random cases.
#include "commands/vectors/golden.h"

#include "base/interrupt.h"
#include "base/lines.h"
#include "cases/line.h"
#include "command.h"
#include "commands/vectors/cover.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { DEFAULT_CASES = 10, DEFAULT_CANDIDATES = 1000 };

typedef struct writer {
    const tw_options *options;
    const tw_golden_format *format;
    tw_cover cover;
    bool is_open; // the folder is not touched until there is a vector for it
    tw_set set;
    size_t written;
} writer;

static bool choose_format(writer *out, tw_error *error) {
    static const tw_golden_format *const formats[] = {&tw_npy_format, &tw_c_format};
    const char *name = out->options->format != NULL ? out->options->format : formats[0]->name;
    for (size_t i = 0; i < TW_COUNT(formats); i++) {
        if (strcmp(name, formats[i]->name) == 0) {
            out->format = formats[i];
            return true;
        }
    }
    return TW_FAIL(error, "--format '%s': expected npy or c", name);
}

static bool write_entry(writer *out, const tw_golden *golden, tw_error *error) {
    char entry[sizeof golden->name + 8];
    snprintf(entry, sizeof entry, "%s%s", golden->name, out->format->suffix);
    if (tw_set_has(&out->set, entry)) { // the same case again
        return true;
    }
    const bool ok = tw_set_begin(&out->set, entry, error) &&
                    out->format->write(&out->set, golden, error) && tw_set_commit(&out->set, error);
    out->written += ok;
    return ok;
}

static bool write_case(writer *out, const tw_case *c, tw_error *error) {
    if (!out->is_open) {
        out->is_open = true;
        if (!tw_set_open(&out->set, out->options->out, out->options->force, error)) {
            return false;
        }
    }
    tw_golden golden;
    const bool ok =
        tw_golden_make(&golden, c, out->options->name, error) && write_entry(out, &golden, error);
    tw_golden_free(&golden);
    return ok;
}

// Writes the case or offers it to the cover, and frees it.
static bool take_case(writer *out, tw_case *c, tw_error *error) {
    bool ok = !tw_interrupted() || TW_FAIL(error, "interrupted");
    if (out->options->cover) {
        tw_cover_offer(&out->cover, c);
    } else {
        ok = ok && write_case(out, c, error);
    }
    tw_case_free(c);
    return ok;
}

// Without a writer, only checks the line.
static bool take_line(void *out, const char *line, size_t number, tw_error *error) {
    (void)number;
    tw_case c;
    if (!tw_parse_case(line, &c, error)) {
        return false;
    }
    if (out != NULL) {
        return take_case(out, &c, error);
    }
    tw_case_free(&c);
    return true;
}

// Without a writer, checks what can be read twice: a line or a regular file, but not a pipe.
static bool take_arguments(writer *out, const tw_words *arguments, tw_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        struct stat status;
        const bool is_stream = strcmp(argument, "-") == 0 ||
                               (stat(argument, &status) == 0 && !S_ISREG(status.st_mode));
        if (tw_is_case_line(argument)) {
            ok = take_line(out, argument, 1, error);
        } else if (out != NULL || !is_stream) {
            ok = tw_read_lines(argument, take_line, out, error);
        }
    }
    return ok;
}

static bool write_cover(writer *out, tw_error *error) {
    bool ok = true;
    for (char *line = NULL; ok && (line = tw_cover_next(&out->cover)) != NULL; free(line)) {
        tw_case c;
        if (tw_parse_case(line, &c, error)) {
            ok = write_case(out, &c, error);
            tw_case_free(&c);
        } else {
            ok = false;
        }
    }
    return ok;
}

// A vector's arrays are dense, so where a drawn case would lie in memory is only noise.
static bool take_drawn(writer *out, tw_case *c, tw_error *error) {
    memset(c->gaps, 0, sizeof c->gaps);
    c->placement = tw_new_case(c->problem.op).placement;
    if (!tw_case_finish(c, error)) {
        tw_case_free(c);
        return false;
    }
    return take_case(out, c, error);
}

static bool take_selection(writer *out, tw_error *error) {
    tw_selectors selectors = out->options->selectors;
    if (!out->options->has_cases) {
        selectors.cases = out->options->cover ? DEFAULT_CANDIDATES : DEFAULT_CASES;
    }
    tw_selection selection;
    bool ok = tw_select(&selection, &selectors, NULL, error);
    for (size_t op = 0; ok && op < selection.count; op++) {
        for (size_t nth = 0; ok && nth < tw_shard_size(&selectors); nth++) {
            tw_case c;
            ok = tw_selected_case(&selection, &selection.ops[op], tw_shard_index(&selectors, nth),
                                  &c, error) &&
                 take_drawn(out, &c, error);
        }
        ok = ok && write_cover(out, error);
    }
    tw_selection_free(&selection);
    return ok;
}

static bool take_all(writer *out, tw_error *error) {
    const tw_words *arguments = &out->options->arguments;
    if (out->options->out == NULL) {
        return TW_FAIL(error, "golden needs --out DIR");
    }
    if (arguments->count == 0) {
        return take_selection(out, error);
    }
    if (out->options->has_selectors) {
        return TW_FAIL(error, "give either case lines or selectors such as --op, not both");
    }
    return take_arguments(NULL, arguments, error) && take_arguments(out, arguments, error) &&
           write_cover(out, error);
}

static bool finish(writer *out, tw_error *error) {
    if (out->written == 0) {
        return TW_FAIL(error, "found no case to write");
    }
    const tw_golden_format *format = out->format;
    tw_set *set = &out->set;
    if (format->index != NULL &&
        !(tw_set_begin(set, format->index, error) &&
          tw_set_add(set, NULL, format->write_index, set, error) && tw_set_commit(set, error))) {
        return false;
    }
    return tw_set_finish(set, error);
}

static tw_exit golden(const tw_options *options) {
    writer out = {.options = options};
    tw_error error;
    const bool ok = choose_format(&out, &error) && take_all(&out, &error) && finish(&out, &error);
    tw_cover_free(&out.cover);
    if (out.is_open) {
        tw_set_close(&out.set);
    }
    if (out.written > 0) {
        printf("wrote %zu vector%s to ", out.written, out.written == 1 ? "" : "s");
        tw_put_visible(options->out, stdout);
        puts(ok ? "" : ", but could not finish the set");
        if (ok && out.set.was_unfinished) {
            puts("an earlier run there was cut short; what it had yet to write is not made up for");
        }
    }
    return ok ? TW_EXIT_PASSED : tw_complain(&error);
}

const tw_command tw_golden_command = {
    .name = "golden",
    .arguments = "['CASE LINE' | FILE | -]",
    .summary = "write vectors: inputs, expected outputs and their limits",
    .details = "Without case lines it draws them.\n"
               "Example: twincheck golden --out set --op pool2d --cover\n",
    .options = "out format cover name force module" TW_SELECTOR_OPTIONS,
    .own_help = {{"cases", "cases for each op (10; with --cover, 1000 to pick from)"},
                 {"shard", "only part I of N of them"}},
    .run = golden,
};
