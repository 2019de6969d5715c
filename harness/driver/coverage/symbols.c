#include "symbols.h"

#include "base/memory.h"
#include "binutils.h"

#include <stdlib.h>
#include <string.h>

static void add_symbol(tw_symbols *self, const tw_symbol *symbol) {
    self->items = tw_make_room(self->items, self->count, sizeof *symbol);
    self->items[self->count++] = *symbol;
}

static void add_unit(tw_symbols *self, const char *name) {
    self->units = tw_make_room((void *)self->units, self->unit_count, sizeof *self->units);
    self->units[self->unit_count++] = name;
}

// Ends the next word, and moves past it.
static char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, " ");
    char *end = word + strcspn(word, " ");
    *rest = end + (*end != '\0');
    *end = '\0';
    return word;
}

// "  [ 6] .text  PROGBITS  0000000000400340 000340 0b496c 00  AX  0   0 64"
static void read_section(tw_symbols *self, char *line) {
    char *rest = NULL;
    const size_t number = strtoul(line, &rest, 10);
    if (*rest++ != ']' || number != self->section_count) {
        return;
    }
    const char *name = take_word(&rest);
    tw_section section = {.is_in_file = strcmp(take_word(&rest), "PROGBITS") == 0,
                          .holds_addresses = strcmp(name, ".got") == 0};
    section.address = strtoull(take_word(&rest), NULL, 16);
    section.offset = strtoull(take_word(&rest), NULL, 16);
    section.size = strtoull(take_word(&rest), NULL, 16);
    take_word(&rest);
    const bool is_stubs = strcmp(name, ".plt") == 0 || strcmp(name, ".iplt") == 0 ||
                          strcmp(name, ".init") == 0 || strcmp(name, ".fini") == 0;
    section.holds_code = section.is_in_file && strchr(take_word(&rest), 'X') != NULL && !is_stubs;
    self->is_stripped &= strcmp(name, ".symtab") != 0;
    self->may_have_lines |= strcmp(name, ".debug_line") == 0 || strcmp(name, ".gnu_debuglink") == 0;
    self->sections = tw_make_room(self->sections, self->section_count, sizeof section);
    self->sections[self->section_count++] = section;
}

static tw_symbol_kind kind_of(const char *type, const char *name) {
    if (strcmp(type, "NOTYPE") != 0) {
        return strstr(type, "FUNC") != NULL ? TW_FUNCTION : TW_OBJECT;
    }
    if (name[0] == '$') {
        return name[1] == 'x' ? TW_CODE_BEGINS : TW_DATA_BEGINS;
    }
    return TW_LABEL;
}

// " 00000000004094e0   132 FUNC    LOCAL  DEFAULT [VARIANT_PCS]   6 infer"
static void read_symbol(tw_symbols *self, char *rest) {
    tw_symbol symbol = {.unit = self->unit_count - 1};
    symbol.address = strtoull(take_word(&rest), NULL, 16);
    symbol.size = strtoull(take_word(&rest), NULL, 0);
    const char *type = take_word(&rest);
    symbol.global = strcmp(take_word(&rest), "LOCAL") != 0;
    take_word(&rest);
    if (rest[strspn(rest, " ")] == '[') {
        strsep(&rest, "]");
    }
    const char *section = rest != NULL ? take_word(&rest) : "";
    if (section[0] == '\0') {
        return;
    }
    rest[strcspn(rest, "@")] = '\0'; // the version
    symbol.name = rest;
    symbol.section = strtoul(section, NULL, 10);
    symbol.kind = kind_of(type, rest);
    if (strcmp(type, "FILE") == 0) {
        add_unit(self, rest);
    } else if (strcmp(section, "ABS") == 0) { // among these are the versions that it defines
        self->is_runtime |= strncmp(rest, "GLIBC", 5) == 0 || strncmp(rest, "GCC_", 4) == 0;
    } else if (symbol.section > 0 && symbol.section < self->section_count &&
               strcmp(type, "SECTION") != 0 && strcmp(type, "TLS") != 0) {
        add_symbol(self, &symbol);
    }
}

// "00000014 0000000000000010 00000018 FDE cie=00000000 pc=0000000000400580..00000000004005bc"
static void read_frame(tw_symbols *self, const char *range) {
    char *rest = NULL;
    tw_symbol symbol = {.kind = TW_FRAME, .address = strtoull(range, &rest, 16)};
    symbol.size = strtoull(rest + strspn(rest, "."), NULL, 16) - symbol.address;
    for (; symbol.section < self->section_count; symbol.section++) {
        const tw_section *section = &self->sections[symbol.section];
        if (section->holds_code && symbol.address - section->address < section->size) {
            add_symbol(self, &symbol);
        }
    }
}

static bool read_frames(tw_symbols *self, const char *path, tw_error *error) {
    static const char *const options[] = {"--debug-dump=frames,no-follow-links", NULL};
    tw_text frames = {0};
    const bool ok = tw_run_binutil("readelf", options, path, NULL, &frames, error);
    char *rest = frames.characters;
    for (const char *line = NULL; ok && (line = strsep(&rest, "\n")) != NULL;) {
        const char *range = strstr(line, " pc=");
        if (range != NULL) {
            read_frame(self, range + strlen(" pc="));
        }
    }
    tw_text_free(&frames);
    return ok;
}

static int compare_symbols(const void *first, const void *second) {
    const tw_symbol *a = first;
    const tw_symbol *b = second;
    if (a->section != b->section || a->address != b->address) {
        return (a->section != b->section ? a->section < b->section : a->address < b->address) ? -1
                                                                                              : 1;
    }
    if (a->kind != b->kind || a->global != b->global) {
        return (a->kind != b->kind ? a->kind < b->kind : a->global) ? -1 : 1;
    }
    return a->name != NULL && b->name != NULL ? strcmp(a->name, b->name) : 0;
}

// Only local symbols are listed under their object file, but the assembler's marks are local.
static void find_units(tw_symbols *self) {
    const tw_symbol *mark = NULL;
    for (tw_symbol *symbol = self->items; symbol < self->items + self->count; symbol++) {
        mark = symbol->kind <= TW_DATA_BEGINS ? symbol : mark;
        symbol->unit = mark != NULL && mark->section == symbol->section ? mark->unit : 0;
    }
}

bool tw_read_symbols(tw_symbols *self, const char *path, tw_error *error) {
    static const char *const options[] = {"--wide", "--sections", "--symbols", "--demangle", NULL};
    *self = (tw_symbols){.is_stripped = true};
    add_unit(self, "");
    if (!tw_run_binutil("readelf", options, path, NULL, &self->listing, error)) {
        return false;
    }
    char *rest = self->listing.characters;
    for (char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        line += strspn(line, " ");
        const size_t digits = strspn(line, "0123456789");
        if (line[0] == '[') {
            read_section(self, line + 1);
        } else if (digits > 0 && line[digits] == ':') {
            read_symbol(self, line + digits + 1);
        }
    }
    if (self->is_stripped && !self->is_runtime && !read_frames(self, path, error)) {
        return false;
    }
    if (self->count > 0) {
        qsort(self->items, self->count, sizeof *self->items, compare_symbols);
        find_units(self);
    }
    return true;
}

void tw_symbols_free(tw_symbols *self) {
    free(self->sections);
    free(self->items);
    free((void *)self->units);
    tw_text_free(&self->listing);
}
