#include "sources.h"

#include "base/memory.h"
#include "binutils.h"
#include "report/ranges.h"

#include <stdlib.h>
#include <string.h>

// An instruction belongs to its own line, and to each line that it was inlined into.
typedef struct origin {
    const char *file;
    size_t line;
    bool ran;
} origin;

typedef struct reader {
    char *rest; // of what addr2line said
    origin *origins;
    size_t count;
} reader;

// Takes out `folder/../`, which a build folder puts into every path.
static void tidy_path(char *path) {
    for (char *up = NULL, *from = path; (up = strstr(from, "/../")) != NULL;) {
        char *folder = memrchr(path, '/', (size_t)(up - path));
        if (folder == NULL || strncmp(folder, "/../", 4) == 0 || strncmp(folder, "/./", 3) == 0) {
            from = up + 1;
        } else {
            memmove(folder, up + 3, strlen(up + 3) + 1);
            from = folder;
        }
    }
}

// Such as arm_neon.h: the line that uses an intrinsic says more than the one that defines it.
static bool is_borrowed(const char *path) {
    const bool is_system = strncmp(path, "/usr/", 5) == 0 && strncmp(path, "/usr/src/", 9) != 0 &&
                           strncmp(path, "/usr/local/src/", 15) != 0;
    return (is_system && strstr(path, "/include/") != NULL) ||
           strstr(path, "/include/twincheck/") != NULL;
}

// "0x4094e0", then "/path/file.c:12 (discriminator 3)" for each level of inlining, outermost last.
static void read_origins(reader *self, bool ran) {
    strsep(&self->rest, "\n");
    while (self->rest != NULL && strncmp(self->rest, "0x", 2) != 0) {
        char *file = strsep(&self->rest, "\n");
        char *colon = strrchr(file, ':');
        const size_t line = colon != NULL ? strtoul(colon + 1, NULL, 10) : 0;
        if (line == 0 || line > TW_RANGE_LIMIT) {
            continue;
        }
        *colon = '\0';
        tidy_path(file);
        if (!is_borrowed(file)) {
            self->origins = tw_make_room(self->origins, self->count, sizeof(origin));
            self->origins[self->count++] = (origin){file, line, ran};
        }
    }
}

static int compare_origins(const void *first, const void *second) {
    const origin *a = first;
    const origin *b = second;
    const int by_file = strcmp(a->file, b->file);
    return by_file != 0 ? by_file : (a->line > b->line) - (a->line < b->line);
}

// Adds the origins in the file of the first, and returns the one after them.
static const origin *add_source(tw_function_row *row, const origin *at, const origin *end) {
    const char *file = at->file;
    tw_range_writer lines = {0};
    tw_range_writer missed = {0};
    while (at < end && strcmp(at->file, file) == 0) {
        const origin *first = at;
        bool ran = false;
        for (; at < end && compare_origins(at, first) == 0; at++) {
            ran |= at->ran;
        }
        tw_ranges_add(&lines, first->line);
        if (!ran) {
            tw_ranges_add(&missed, first->line);
        }
    }
    const tw_source_row source = {tw_copy_text(file), tw_ranges_take(&lines),
                                  tw_ranges_take(&missed)};
    tw_list_add(&row->sources.any, tw_duplicate(&source, sizeof source));
    return at;
}

static void read_function(reader *self, const tw_image *image, const tw_function *function,
                          tw_function_row *row) {
    self->count = 0;
    for (size_t word = function->begin; word < function->end; word++) {
        if (!tw_is_instruction(image, word)) {
            continue;
        }
        read_origins(self, (image->marks[word] & TW_RAN) != 0);
        if (row->file == NULL && self->count > 0) {
            row->file = tw_copy_text(self->origins[self->count - 1].file);
            row->line = self->origins[self->count - 1].line;
        }
    }
    if (self->count > 0) {
        qsort(self->origins, self->count, sizeof(origin), compare_origins);
        for (const origin *at = self->origins; at < self->origins + self->count;) {
            at = add_source(row, at, self->origins + self->count);
        }
    }
}

static void add_address(tw_text *out, const tw_function *function, size_t word) {
    const uint64_t address = function->address + (word - function->begin) * TW_INSTRUCTION_SIZE;
    tw_text_add(out, "%llx\n", (unsigned long long)address);
}

static bool look_up(const tw_image *image, tw_text *addresses, tw_text *answers, tw_error *error) {
    static const char *const options[] = {"--addresses", "--inlines", "--exe", NULL};
    tw_text_clear(answers);
    const bool ok = addresses->length == 0 || tw_run_binutil("addr2line", options, image->path,
                                                             addresses->characters, answers, error);
    tw_text_free(addresses);
    return ok;
}

bool tw_add_sources(const tw_image *image, const tw_function *const *functions,
                    tw_function_row *const *rows, size_t count, tw_error *error) {
    // Asking in vain is slow, so one instruction shows whether a function has lines at all.
    tw_text addresses = {0};
    tw_text answers = {0};
    for (size_t i = 0; i < count; i++) {
        add_address(&addresses, functions[i], functions[i]->begin);
    }
    bool ok = look_up(image, &addresses, &answers, error);
    reader self = {.rest = answers.characters};
    bool *has_lines = tw_allocate(count, sizeof *has_lines);
    for (size_t i = 0; ok && i < count; i++) {
        self.count = 0;
        read_origins(&self, false);
        has_lines[i] = self.count > 0;
        for (size_t word = functions[i]->begin; has_lines[i] && word < functions[i]->end; word++) {
            if (tw_is_instruction(image, word)) {
                add_address(&addresses, functions[i], word);
            }
        }
    }
    ok = ok && look_up(image, &addresses, &answers, error);
    self.rest = answers.characters;
    for (size_t i = 0; ok && i < count; i++) {
        if (has_lines[i]) {
            read_function(&self, image, functions[i], rows[i]);
        }
    }
    free(has_lines);
    free(self.origins);
    tw_text_free(&answers);
    return ok;
}
