#include "image.h"

#include "base/memory.h"
#include "base/smaller.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOP 0xd503201fU

tw_image *tw_image_open(const char *path) {
    struct stat status;
    const bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const int file = is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) {
        return NULL;
    }
    Elf64_Ehdr header;
    const bool is_code = read(file, &header, sizeof header) == sizeof header &&
                         memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                         header.e_machine == EM_AARCH64;
    const size_t count = (size_t)status.st_size / TW_INSTRUCTION_SIZE;
    const void *words =
        is_code ? mmap(NULL, count * TW_INSTRUCTION_SIZE, PROT_READ, MAP_PRIVATE, file, 0)
                : MAP_FAILED;
    close(file);
    if (words == MAP_FAILED) {
        return NULL;
    }
    const tw_image image = {.path = tw_duplicate_string(path),
                            .words = words,
                            .count = count,
                            .marks = tw_allocate(count, sizeof(uint8_t)),
                            .first_cases = tw_allocate(count, sizeof(uint32_t))};
    return tw_duplicate(&image, sizeof image);
}

void tw_image_close(tw_image *image) {
    munmap((void *)image->words, image->count * TW_INSTRUCTION_SIZE);
    tw_symbols_free(&image->symbols);
    free(image->path);
    free(image->marks);
    free(image->first_cases);
    free(image->functions);
    free(image);
}

// The first of that type, or null.
static const Elf64_Phdr *find_segment(const tw_image *image, uint32_t type) {
    const Elf64_Ehdr *header = (const void *)image->words;
    const size_t size = image->count * TW_INSTRUCTION_SIZE;
    if (header->e_phoff % _Alignof(Elf64_Phdr) != 0) {
        return NULL;
    }
    for (size_t i = 0, at = header->e_phoff; i < header->e_phnum && at <= size - sizeof(Elf64_Phdr);
         i++, at += sizeof(Elf64_Phdr)) {
        const Elf64_Phdr *segment = (const void *)((const char *)header + at);
        if (segment->p_type == type) {
            return segment;
        }
    }
    return NULL;
}

uint64_t tw_image_fixed_address(const tw_image *image) {
    const Elf64_Phdr *first = find_segment(image, PT_LOAD);
    const bool is_fixed = ((const Elf64_Ehdr *)image->words)->e_type == ET_EXEC && first != NULL;
    return is_fixed ? first->p_vaddr - first->p_offset : 0;
}

bool tw_image_is_program(const tw_image *image) {
    return !image->symbols.is_runtime &&
           (tw_image_fixed_address(image) != 0 || find_segment(image, PT_INTERP) != NULL);
}

bool tw_is_instruction(const tw_image *image, size_t word) {
    return image->words[word] != NOP && image->words[word] != 0 &&
           (image->marks[word] & TW_IS_DATA) == 0;
}

const tw_function *tw_function_at(const tw_image *image, size_t word) {
    size_t low = 0;
    for (size_t high = image->function_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (image->functions[middle].end <= word) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < image->function_count && image->functions[low].begin <= word
               ? &image->functions[low]
               : NULL;
}

static size_t word_at(const tw_image *image, const tw_section *section, uint64_t address) {
    const size_t offset = section->offset + tw_smaller(address - section->address, section->size);
    return tw_smaller(offset / TW_INSTRUCTION_SIZE, image->count);
}

// Constants among the code run up to the next mark.
static void mark_data(tw_image *image, const tw_section *section, const tw_symbol *first,
                      const tw_symbol *end) {
    size_t limit = word_at(image, section, section->address + section->size);
    while (end > first) {
        end--;
        if (end->kind > TW_DATA_BEGINS) {
            continue;
        }
        const size_t begin = word_at(image, section, end->address);
        for (size_t word = begin; end->kind == TW_DATA_BEGINS && word < limit; word++) {
            image->marks[word] |= TW_IS_DATA;
        }
        limit = begin;
    }
}

// Adds the function, up to `end`, unless it is only padding. What follows has no name so far.
static void end_function(tw_image *image, const tw_section *section, tw_function *function,
                         uint64_t end) {
    function->begin = word_at(image, section, function->address);
    function->end = word_at(image, section, end);
    size_t first = function->begin;
    while (first < function->end && !tw_is_instruction(image, first)) {
        first++;
    }
    if (first < function->end) {
        image->functions = tw_make_room(image->functions, image->function_count, sizeof *function);
        image->functions[image->function_count++] = *function;
    }
    *function = (tw_function){.address = end, .unit = function->unit};
}

// Assembly often states neither the size nor the type of a function, which then runs up to the
// next.
static void divide_section(tw_image *image, const tw_section *section, const tw_symbol *first,
                           const tw_symbol *end) {
    tw_function function = {.address = section->address};
    for (const tw_symbol *symbol = first; symbol < end; symbol++) {
        const bool is_named = function.name != NULL;
        const bool begins = symbol->kind == TW_FUNCTION || symbol->kind == TW_FRAME ||
                            (symbol->kind == TW_LABEL && (symbol->global || !is_named));
        if ((!begins && symbol->unit == function.unit) || symbol->address < function.address ||
            (symbol->address == function.address && is_named && symbol->size == 0)) {
            continue;
        }
        end_function(image, section, &function, symbol->address);
        function.unit = symbol->unit;
        function.global = symbol->global;
        function.name = begins ? symbol->name : NULL;
        if (begins && symbol->size > 0) {
            end_function(image, section, &function, symbol->address + symbol->size);
        }
    }
    end_function(image, section, &function, section->address + section->size);
}

bool tw_image_read(tw_image *image, tw_error *error) {
    tw_symbols *symbols = &image->symbols;
    if (image->is_read) {
        return true;
    }
    tw_symbols_free(symbols);
    if (!tw_read_symbols(symbols, image->path, error)) {
        return false;
    }
    const tw_symbol none = {0};
    const tw_symbol *items = symbols->count > 0 ? symbols->items : &none;
    size_t next = 0;
    for (size_t i = 0; !symbols->is_runtime && i < symbols->section_count; i++) {
        const size_t first = next;
        while (next < symbols->count && items[next].section == i) {
            next++;
        }
        if (symbols->sections[i].holds_code) {
            mark_data(image, &symbols->sections[i], items + first, items + next);
            divide_section(image, &symbols->sections[i], items + first, items + next);
        }
    }
    tw_drop_scaffolding(image);
    image->is_read = true;
    return true;
}
