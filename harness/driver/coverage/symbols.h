// The sections and symbols of a program or a shared library, as readelf lists them.
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef struct tw_section {
    uint64_t address, offset, size;
    bool is_in_file;
    bool holds_addresses; // the global offset table
    bool holds_code;      // and not the linker's stubs
} tw_section;

// Of those at one address, the first in this order names it.
typedef enum tw_symbol_kind {
    TW_CODE_BEGINS, // the assembler marks where each object file's code and data begin
    TW_DATA_BEGINS,
    TW_FUNCTION,
    TW_LABEL,
    TW_FRAME, // a function that only the unwinding tables know
    TW_OBJECT,
} tw_symbol_kind;

typedef struct tw_symbol {
    const char *name;
    tw_symbol_kind kind;
    uint64_t address, size;
    size_t section;
    bool global;
    size_t unit; // the object file that it came from; 0 if that is unknown
} tw_symbol;

typedef struct tw_symbols {
    tw_section *sections;
    size_t section_count;
    tw_symbol *items; // by section, then by address
    size_t count;
    const char **units; // their names
    size_t unit_count;
    bool is_stripped;
    bool may_have_lines; // in itself, or in a file that it names
    bool is_runtime;     // one of the shared libraries of libc or the compiler
    tw_text listing;     // holds the names
} tw_symbols;

// Free them even if this fails.
bool tw_read_symbols(tw_symbols *self, const char *path, tw_error *error);
void tw_symbols_free(tw_symbols *self);
