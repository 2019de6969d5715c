#include "program.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Returns how many bytes there were.
static size_t read_at(FILE *file, uint64_t offset, void *to, size_t size) {
    return fseek(file, (long)offset, SEEK_SET) == 0 ? fread(to, 1, size, file) : 0;
}

static void read_loader(FILE *file, uint64_t offset, tw_program *found) {
    found->loader[read_at(file, offset, found->loader, sizeof found->loader - 1)] = '\0';
}

static void inspect_64_bit(FILE *file, const Elf64_Ehdr *header, tw_program *found) {
    found->target = &tw_targets[TW_AARCH64];
    Elf64_Phdr part;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (read_at(file, header->e_phoff + i * sizeof part, &part, sizeof part) == sizeof part &&
            part.p_type == PT_INTERP) {
            read_loader(file, part.p_offset, found);
        }
    }
}

// The build attributes of Arm's ABI. After a header come tags in rising order, but for two that may
// lead. Those up to the profile are one byte each, and so are their values, unless they are
// strings.
static const tw_target *target_by_attributes(const uint8_t *bytes, size_t length) {
    enum { HEADER = 16, ARCHITECTURE = 6, PROFILE = 7, CONFORMANCE = 67, V8_M_BASELINE = 16 };
    uint8_t values[PROFILE + 1] = {0};
    for (size_t at = HEADER; at + 1 < length && values[PROFILE] == 0;) {
        const uint8_t tag = bytes[at++];
        const bool is_string = tag < ARCHITECTURE || tag == CONFORMANCE;
        if (tag <= PROFILE) {
            values[tag] = bytes[at];
        }
        at += 1 + (is_string ? strnlen((const char *)bytes + at, length - at) : 0);
    }
    // Helium or not, it is the architecture that decides how the runner programs the MPU.
    return &tw_targets[values[PROFILE] != 'M'                  ? TW_ARMV7
                       : values[ARCHITECTURE] >= V8_M_BASELINE ? TW_CORTEX_M55
                                                               : TW_CORTEX_M4];
}

static void inspect_32_bit(FILE *file, const Elf32_Ehdr *header, tw_program *found) {
    found->target = &tw_targets[TW_ARMV7];
    Elf32_Phdr part;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (read_at(file, header->e_phoff + i * sizeof part, &part, sizeof part) == sizeof part &&
            part.p_type == PT_INTERP) {
            read_loader(file, part.p_offset, found);
        }
    }
    Elf32_Shdr section;
    for (size_t i = 0; i < header->e_shnum; i++) {
        const uint64_t offset = header->e_shoff + i * sizeof section;
        if (read_at(file, offset, &section, sizeof section) == sizeof section &&
            section.sh_type == SHT_ARM_ATTRIBUTES) {
            uint8_t bytes[256];
            const size_t size = section.sh_size < sizeof bytes ? section.sh_size : sizeof bytes;
            found->target =
                target_by_attributes(bytes, read_at(file, section.sh_offset, bytes, size));
        }
    }
}

bool tw_inspect_program(const char *path, tw_program *found, tw_error *error) {
    *found = (tw_program){0};
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return TW_FAIL(error, "%s: %s", path, strerror(errno));
    }
    union {
        Elf64_Ehdr wide;
        Elf32_Ehdr narrow; // alike up to the machine
    } header = {0};
    const bool is_elf = read_at(file, 0, &header, sizeof header) == sizeof header &&
                        memcmp(header.wide.e_ident, ELFMAG, SELFMAG) == 0;
    const unsigned machine = is_elf ? header.wide.e_machine : EM_NONE;
    if (machine == EM_AARCH64) {
        inspect_64_bit(file, &header.wide, found);
    } else if (machine == EM_ARM) {
        inspect_32_bit(file, &header.narrow, found);
    }
    fclose(file);
    if (is_elf && found->target == NULL) {
        return TW_FAIL(error, "%s is built for %s; a runner must be an Arm program", path,
                       machine == EM_X86_64 ? "x86-64" : "another architecture");
    }
    if (is_elf && header.wide.e_type == ET_REL) {
        return TW_FAIL(error, "%s is an object file: link it with twincheck-runner", path);
    }
    const bool is_firmware = found->target != NULL && found->target->board != NULL;
    if (is_firmware && found->loader[0] != '\0') {
        return TW_FAIL(error, "%s is linked dynamically, but %s has no OS", path,
                       found->target->name);
    }
    if (!is_elf && memcmp(header.wide.e_ident, "#!", 2) != 0) {
        return TW_FAIL(error, "%s is neither an Arm program nor a script", path);
    }
    return is_firmware || access(path, X_OK) == 0 || TW_FAIL(error, "%s is not executable", path);
}
