// What readelf and addr2line print: the input stands for both. It is accepted if it has a function.
#include "fuzz.h"

#include "base/memory.h"
#include "coverage/binutils.h"
#include "coverage/sources.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { WORDS = 256 };

static const uint8_t *printed;
static size_t printed_size;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's name for it
__typeof__(tw_run_binutil) __wrap_tw_run_binutil;
bool __wrap_tw_run_binutil(const char *name, const char *const *options, const char *path,
                           const char *input, tw_text *output, tw_error *error) {
    (void)name, (void)options, (void)path, (void)input, (void)error;
    tw_text_add_bytes(output, (const char *)printed, printed_size);
    return true;
}
// NOLINTEND(bugprone-reserved-identifier)

static tw_image *new_program(void) {
    uint32_t *words = mmap(NULL, WORDS * sizeof *words, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    TW_REQUIRE(words != MAP_FAILED, "no memory");
    memset(words, 1, WORDS * sizeof *words);
    *(Elf64_Ehdr *)words =
        (Elf64_Ehdr){.e_type = ET_EXEC, .e_phoff = sizeof(Elf64_Ehdr), .e_phnum = 1};
    *(Elf64_Phdr *)((Elf64_Ehdr *)words + 1) = (Elf64_Phdr){.p_type = PT_LOAD, .p_vaddr = 0x400000};
    const tw_image image = {.words = words, .count = WORDS, .marks = tw_allocate(WORDS, 1)};
    return tw_duplicate(&image, sizeof image);
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    printed = data;
    printed_size = size;
    tw_image *image = new_program();
    tw_error error = {""};
    const bool accepted = tw_image_read(image, &error) && image->function_count > 0;
    for (size_t i = 0; i < image->function_count; i++) {
        const tw_function *function = &image->functions[i];
        TW_REQUIRE(function->begin < function->end && function->end <= WORDS,
                   "a function outside the file");
        tw_function_row *row = tw_allocate(1, sizeof *row);
        tw_add_sources(image, &function, &row, 1, &error);
        tw_record_free(&tw_function_schema, row);
    }
    tw_image_close(image);
    return accepted;
}
