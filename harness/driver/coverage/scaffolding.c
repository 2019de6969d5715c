// Tells the code that carries the kernels from the kernels, one object file at a time. It goes by
// how a program is linked, so that it needs no list of functions and suits any release.
#include "base/memory.h"
#include "image.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <twincheck/ops.h>

typedef struct unit {
    bool is_scaffolding;
    bool is_own;          // whatever else it looks like
    size_t places, plain; // with a global name; with none that is reserved
} unit;

static const tw_symbol *find_function(const tw_symbols *symbols, const char *name) {
    for (size_t i = 0; i < symbols->count; i++) {
        const tw_symbol *symbol = &symbols->items[i];
        if (symbol->kind == TW_FUNCTION && strcmp(symbol->name, name) == 0) {
            return symbol;
        }
    }
    return NULL;
}

static bool comes_after(const tw_symbol *symbol, const tw_symbol *other) {
    return other != NULL && symbol->section == other->section && symbol->address >= other->address;
}

// The linker lays out the start-up files, the user's object files, the libraries in the order of
// the command line, and last of all libc.
static void mark_by_position(const tw_symbols *symbols, unit *units) {
    const tw_symbol *start = find_function(symbols, "_start");
    const tw_symbol *runner = find_function(symbols, "tw_runner_main");
    const tw_symbol *libc = find_function(symbols, "__libc_start_main");
    for (size_t i = 0; i < symbols->count; i++) {
        const tw_symbol *symbol = &symbols->items[i];
        const char *name = symbol->name;
        const char *file = symbols->units[symbol->unit];
        unit *its = &units[symbol->unit];
        if (symbol->kind == TW_OBJECT && tw_skip_prefix(&name, "tw_op_")) {
            its->is_scaffolding |= tw_op_find(name) != NULL;
        } else if (symbol->kind == TW_FUNCTION) {
            its->is_own |= strcmp(name, "main") == 0;
            its->is_scaffolding |= symbol == runner || symbol == start ||
                                   comes_after(symbol, libc) || strncmp(file, "crt", 3) == 0;
            // A user's kernels may have any name.
            its->plain +=
                runner == NULL || (comes_after(symbol, start) && !comes_after(symbol, runner));
        }
    }
}

// The maths library and the compiler's own come before libc. They give all that they define a name
// that C reserves for them, if only as an alias.
static void count_reserved_names(const tw_symbols *symbols, unit *units) {
    for (size_t i = 0; i < symbols->count;) {
        const tw_symbol *first = &symbols->items[i];
        bool global = false;
        bool reserved = false;
        for (; i < symbols->count && symbols->items[i].address == first->address; i++) {
            const char *name = symbols->items[i].name;
            if (symbols->items[i].global) {
                global = true;
                reserved |=
                    name[0] == '_' && (name[1] == '_' || (isupper(name[1]) && name[1] != 'Z'));
            }
        }
        units[first->unit].places += global;
        units[first->unit].plain += global && !reserved;
    }
}

// The pointer that the file holds at an address; 0 if it holds none.
static uint64_t pointer_at(const tw_image *image, const tw_section *section, uint64_t address) {
    const size_t word = (section->offset + address - section->address) / TW_INSTRUCTION_SIZE;
    const bool is_there = section->is_in_file && address - section->address < section->size &&
                          address % sizeof address == 0 && word + 1 < image->count;
    return is_there ? image->words[word] | (uint64_t)image->words[word + 1] << 32 : 0;
}

// The address that an instruction calls, or starts to load from the global offset table; or 0.
static uint64_t referred_to(const tw_image *image, const tw_function *function, size_t word) {
    const uint32_t bits = image->words[word];
    const uint64_t address = function->address + (word - function->begin) * TW_INSTRUCTION_SIZE;
    if ((bits & 0x7c000000) == 0x14000000) { // b, bl
        return address + (uint64_t)((int32_t)(bits << 6) >> 4);
    }
    if ((bits & 0x9f000000) != 0x90000000) { // adrp
        return 0;
    }
    const uint64_t page =
        (address >> 12) + (uint64_t)((int32_t)(bits >> 5 << 13) >> 11) + (bits >> 29 & 3);
    while (++word < function->end &&
           (image->words[word] & 0xffc003e0) != (0xf9400000 | (bits & 31) << 5)) {
    } // up to an ldr from that register
    for (size_t i = 0; word < function->end && i < image->symbols.section_count; i++) {
        if (image->symbols.sections[i].holds_addresses) {
            return pointer_at(image, &image->symbols.sections[i],
                              (page << 12) + (image->words[word] >> 10 & 0xfff) * sizeof address);
        }
    }
    return 0;
}

// Marks the object file that has a function at that address, or with `any_kind`, any symbol.
static bool mark_owner(const tw_symbols *symbols, uint64_t address, bool any_kind, unit *units) {
    size_t low = 0;
    for (size_t high = symbols->count; address != 0 && low < high;) {
        const size_t middle = (low + high) / 2;
        if (symbols->items[middle].address < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool found = false;
    for (; address != 0 && low < symbols->count && symbols->items[low].address == address; low++) {
        const tw_symbol *symbol = &symbols->items[low];
        if (symbol->kind == TW_FUNCTION || (any_kind && symbol->kind == TW_OBJECT)) {
            found |= !units[symbol->unit].is_scaffolding;
            units[symbol->unit].is_scaffolding = true;
        }
    }
    return found;
}

static bool leads_on(const unit *self) {
    return self->is_scaffolding && !self->is_own;
}

// Kernels are handed to the runner as it starts, so whatever it was linked to is more scaffolding.
static bool follow_references(const tw_image *image, unit *units) {
    const tw_symbols *symbols = &image->symbols;
    bool found = false;
    for (size_t i = 0; i < image->function_count; i++) {
        const tw_function *function = &image->functions[i];
        for (size_t word = function->begin;
             leads_on(&units[function->unit]) && word < function->end; word++) {
            found |= tw_is_instruction(image, word) &&
                     mark_owner(symbols, referred_to(image, function, word), true, units);
        }
    }
    for (size_t i = 0; i < symbols->count; i++) {
        const tw_symbol *table = &symbols->items[i];
        const tw_section *section = &symbols->sections[table->section];
        const bool is_read =
            table->kind == TW_OBJECT && section->is_in_file && leads_on(&units[table->unit]);
        // A symbol may claim any size.
        const bool fits = table->size <= image->count * TW_INSTRUCTION_SIZE;
        for (uint64_t at = 0; is_read && fits && at < table->size; at += sizeof at) {
            found |=
                mark_owner(symbols, pointer_at(image, section, table->address + at), false, units);
        }
    }
    return found;
}

void tw_drop_scaffolding(tw_image *image) {
    unit *units = tw_allocate(image->symbols.unit_count, sizeof *units);
    units[0].is_own = true;
    mark_by_position(&image->symbols, units);
    count_reserved_names(&image->symbols, units);
    while (follow_references(image, units)) {
    }
    size_t kept = 0;
    for (size_t i = 0; i < image->function_count; i++) {
        const unit *its = &units[image->functions[i].unit];
        // The linker's veneers, such as those for Cortex-A53's errata, are in a file of no name.
        const bool is_veneer = image->symbols.units[image->functions[i].unit][0] == '\0';
        if (its->is_own ||
            !(its->is_scaffolding || is_veneer || (its->places > 0 && its->plain == 0))) {
            image->functions[kept++] = image->functions[i];
        }
    }
    image->function_count = kept;
    free(units);
}
