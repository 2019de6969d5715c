#include "watch.h"

#include "base/memory.h"
#include "log_pipe.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

// Guest addresses that hold a part of a file.
typedef struct mapping {
    uint64_t begin, end, offset;
    tw_image *image;
} mapping;

struct tw_watch {
    tw_coverage *coverage;
    tw_log_pipe *log;
    const char *arguments[5];

    // The log's handler works on the rest.
    tw_listed next;
    pid_t process;    // 0 until it has said hello
    tw_listed *early; // what it ran till then
    size_t early_count;
    mapping *mappings;
    size_t mapping_count;
    uint64_t *strange_pages; // whose code is in no file: it was generated, or is QEMU's own
    size_t strange_count;
    uint32_t reached_by;
};

// "5500000000-5500001000 r--p 00000000 fe:00 1234    /path"
static void add_mapping(tw_watch *watch, char *line) {
    char *path = strchr(line, '/');
    if (path == NULL) {
        return;
    }
    path[strcspn(path, "\n")] = '\0';
    mapping found = {.image = tw_coverage_image(watch->coverage, path)};
    found.begin = strtoull(line, &line, 16);
    found.end = strtoull(line + 1, &line, 16);
    found.offset = strtoull(line + strlen(" r--p"), NULL, 16);
    if (found.image != NULL) {
        watch->mappings = tw_make_room(watch->mappings, watch->mapping_count, sizeof found);
        watch->mappings[watch->mapping_count++] = found;
    }
}

// QEMU maps the guest's files into its own process, at the guest's addresses. Only where a program
// demands an address that QEMU itself takes up does it move them all, by one amount.
static void undo_shift(tw_watch *watch) {
    uint64_t shift = 0;
    for (size_t i = 0; i < watch->mapping_count; i++) {
        const mapping *each = &watch->mappings[i];
        const uint64_t fixed = each->offset == 0 ? tw_image_fixed_address(each->image) : 0;
        shift = fixed != 0 && shift == 0 ? each->begin - fixed : shift;
    }
    for (size_t i = 0; i < watch->mapping_count; i++) {
        watch->mappings[i].begin -= shift;
        watch->mappings[i].end -= shift;
    }
}

// A process that has ended lists nothing, and then the mappings stay as they were.
static void read_mappings(tw_watch *watch) {
    char path[40];
    snprintf(path, sizeof path, "/proc/%d/maps", (int)watch->process);
    FILE *stream = fopen(path, "re");
    if (stream == NULL) {
        return;
    }
    char *line = NULL;
    size_t size = 0;
    size_t lines = 0;
    while (getline(&line, &size, stream) > 0) {
        watch->mapping_count = lines++ == 0 ? 0 : watch->mapping_count;
        add_mapping(watch, line);
    }
    free(line);
    fclose(stream);
    if (lines > 0) {
        undo_shift(watch);
    }
}

// The file must hold that very instruction: another library may have taken the place of the first.
static bool record(const tw_watch *watch, const tw_listed *instruction, uint32_t reached_by) {
    for (size_t i = 0; i < watch->mapping_count; i++) {
        const mapping *each = &watch->mappings[i];
        const size_t word =
            (instruction->address - each->begin + each->offset) / TW_INSTRUCTION_SIZE;
        if (instruction->address >= each->begin && instruction->address < each->end &&
            word < each->image->count && each->image->words[word] == instruction->word) {
            tw_coverage_add(watch->coverage, (tw_place){each->image, word}, reached_by);
            return true;
        }
    }
    return false;
}

static bool is_strange(const tw_watch *watch, uint64_t page) {
    size_t i = 0;
    while (i < watch->strange_count && watch->strange_pages[i] != page) {
        i++;
    }
    return i < watch->strange_count;
}

static void add_instruction(void *context, const tw_listed *instruction) {
    tw_watch *watch = context;
    const uint64_t page = instruction->address / PAGE;
    if (watch->process == 0) {
        watch->early = tw_make_room(watch->early, watch->early_count, sizeof *instruction);
        watch->early[watch->early_count++] = *instruction;
    } else if (!record(watch, instruction, watch->reached_by) && !is_strange(watch, page)) {
        read_mappings(watch); // a library may have been loaded since
        if (!record(watch, instruction, watch->reached_by)) {
            watch->strange_pages =
                tw_make_room(watch->strange_pages, watch->strange_count, sizeof page);
            watch->strange_pages[watch->strange_count++] = page;
        }
    }
}

static void add_line(void *context, const char *line) {
    tw_watch *watch = context;
    tw_read_listing(&watch->next, line, add_instruction, watch);
}

tw_watch *tw_watch_open(tw_coverage *coverage, tw_error *error) {
    tw_watch *watch = tw_allocate(1, sizeof *watch);
    watch->coverage = coverage;
    watch->reached_by = TW_FIRST_CASE;
    watch->log = tw_log_pipe_open(add_line, watch, error);
    if (watch->log == NULL) {
        free(watch);
        return NULL;
    }
    const char *const arguments[] = {"-d", "in_asm", "-D", tw_log_pipe_path(watch->log), NULL};
    memcpy((void *)watch->arguments, (const void *)arguments, sizeof arguments);
    return watch;
}

void tw_watch_close(tw_watch *watch) {
    if (watch != NULL) {
        tw_log_pipe_close(watch->log);
        free(watch->early);
        free(watch->mappings);
        free(watch->strange_pages);
        free(watch);
    }
}

const char *const *tw_watch_arguments(const tw_watch *watch) {
    return watch->arguments;
}

void tw_watch_follow(tw_watch *watch, pid_t process) {
    if (watch != NULL) {
        tw_log_pipe_pause(watch->log);
        watch->process = process;
        watch->early_count = watch->mapping_count = watch->strange_count = 0;
        tw_log_pipe_resume(watch->log);
    }
}

void tw_watch_detach(tw_watch *watch) {
    tw_watch_follow(watch, 0);
}

bool tw_watch_attach(tw_watch *watch, pid_t process, tw_error *error) {
    if (watch == NULL) {
        return true;
    }
    tw_log_pipe_pause(watch->log);
    watch->process = process;
    read_mappings(watch);
    size_t found = 0;
    for (size_t i = 0; i < watch->early_count; i++) {
        found += record(watch, &watch->early[i], TW_REACHED_BEFORE);
    }
    const size_t logged = watch->early_count;
    tw_log_pipe_resume(watch->log);
    if (logged == 0) {
        return TW_FAIL(error, "coverage is not available: this QEMU logs no code under -d in_asm");
    }
    return 2 * found > logged ||
           TW_FAIL(error,
                   "coverage is not available: /proc/%d/maps does not show the runner's "
                   "code; a wrapper round QEMU must `exec` it",
                   (int)process);
}

void tw_watch_catch_up(tw_watch *watch) {
    if (watch != NULL) {
        tw_log_pipe_pause(watch->log);
        tw_log_pipe_resume(watch->log);
    }
}

void tw_watch_begin_case(tw_watch *watch, size_t index) {
    if (watch != NULL) {
        tw_log_pipe_pause(watch->log);
        watch->reached_by = TW_FIRST_CASE + (uint32_t)index;
        tw_log_pipe_resume(watch->log);
    }
}
