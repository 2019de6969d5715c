#include "trace.h"

#include "base/memory.h"
#include "base/text.h"
#include "coverage/listing.h"
#include "protocol/random.h"

#include <stdlib.h>
#include <string.h>

enum { STRETCH = 250 };

typedef struct list {
    uint32_t *items;
    size_t count, capacity;
} list;

// From an address to a block. Address 0 marks a free slot.
typedef struct map {
    uint64_t *addresses;
    uint32_t *blocks;
    size_t count, capacity;
} map;

struct tw_trace {
    // Block b is words[starts[b]] up to the start of the next. Block 0 is empty, and means none.
    list words, starts;
    list lengths; // of each block, in instructions; 0 until it has run
    tw_listed listed;
    // One guest address can have several translations, so the host's address names a block. The
    // listing gives only the guest's: the block waits in `fresh` for its first run.
    map fresh, translated;

    uint64_t marker, return_address;
    bool inside;
    unsigned long thread;
    list path; // the blocks of the current or last call
    uint64_t last_host;
    tw_counts counts;
};

static void append(list *to, uint32_t item) {
    if (to->count == to->capacity) {
        to->capacity = 2 * to->capacity + 1024;
        to->items = tw_resize(to->items, to->capacity, sizeof *to->items);
    }
    to->items[to->count++] = item;
}

static void free_map(map *self) {
    free(self->addresses);
    free(self->blocks);
}

static uint32_t *slot_of(map *self, uint64_t address) {
    size_t at = (size_t)(address * 0x9e3779b97f4a7c15U >> 32) & (self->capacity - 1);
    while (self->addresses[at] != 0 && self->addresses[at] != address) {
        at = (at + 1) & (self->capacity - 1);
    }
    self->count += self->addresses[at] == 0;
    self->addresses[at] = address;
    return &self->blocks[at];
}

// Adds the address, with block 0, if it is new.
static uint32_t *look_up(map *self, uint64_t address) {
    if (2 * self->count >= self->capacity) {
        map larger = {.capacity = self->capacity > 0 ? 2 * self->capacity : 1024};
        larger.addresses = tw_allocate(larger.capacity, sizeof *larger.addresses);
        larger.blocks = tw_allocate(larger.capacity, sizeof *larger.blocks);
        for (size_t i = 0; i < self->capacity; i++) {
            if (self->addresses[i] != 0) {
                *slot_of(&larger, self->addresses[i]) = self->blocks[i];
            }
        }
        free_map(self);
        *self = larger;
    }
    return slot_of(self, address);
}

tw_trace *tw_trace_new(bool is_32_bit) {
    tw_trace *trace = tw_allocate(1, sizeof *trace);
    trace->listed.in_halves = is_32_bit;
    append(&trace->lengths, 0);
    append(&trace->starts, 0);
    return trace;
}

void tw_trace_free(tw_trace *trace) {
    free(trace->words.items);
    free(trace->starts.items);
    free(trace->lengths.items);
    free(trace->path.items);
    free_map(&trace->fresh);
    free_map(&trace->translated);
    free(trace);
}

void tw_trace_restart(tw_trace *trace, uint64_t marker) {
    trace->marker = marker & ~UINT64_C(1); // that bit marks Thumb code
    trace->inside = false;
    trace->path.count = 0;
    trace->counts = (tw_counts){0};
}

static size_t length_of(const tw_trace *trace, uint32_t block) {
    return trace->lengths.items[block];
}

static uint64_t length_of_path(const tw_trace *trace) {
    uint64_t instructions = 0;
    for (size_t i = 0; i < trace->path.count; i++) {
        instructions += length_of(trace, trace->path.items[i]);
    }
    return instructions;
}

static size_t words_in(const tw_trace *trace, uint32_t block) {
    const list *starts = &trace->starts;
    const size_t end = block + 1 < starts->count ? starts->items[block + 1] : trace->words.count;
    return end - starts->items[block];
}

// QEMU's own listing will not do for Thumb: it cuts instructions that it does not know in two.
static uint32_t count_instructions(const tw_trace *trace, uint32_t block, bool is_thumb) {
    enum { FIRST_WIDE_THUMB = 0xe800 };
    const uint32_t *words = trace->words.items + trace->starts.items[block];
    uint32_t count = 0;
    for (size_t at = 0; at < words_in(trace, block); count++) {
        at += trace->listed.in_halves && (!is_thumb || words[at] >= FIRST_WIDE_THUMB) ? 2 : 1;
    }
    return count;
}

static void add_instruction(void *context, const tw_listed *instruction) {
    tw_trace *trace = context;
    if (instruction->begins_block) {
        *look_up(&trace->fresh, instruction->address) = (uint32_t)trace->starts.count;
        append(&trace->starts, (uint32_t)trace->words.count);
        append(&trace->lengths, 0);
    }
    append(&trace->words, instruction->word);
}

static void end_call(tw_trace *trace) {
    for (size_t i = 0; i < trace->path.count; i++) {
        trace->counts.damaged |= length_of(trace, trace->path.items[i]) == 0;
    }
    if (trace->counts.calls < TW_TRACED_CALLS) {
        trace->counts.instructions[trace->counts.calls] = length_of_path(trace);
    }
    trace->counts.calls++;
    trace->inside = false;
}

// "0: 0x7f22d4800100 [0000000001009331/00000000004005c0/00000001/00000200] _start": the thread,
// the host's address and, second in the brackets, the guest's. The first there has
// 32-bit Arm's mode. Widths vary between releases.
static void add_execution(tw_trace *trace, const char *text) {
    enum { THUMB_BIT = 23 };
    char *rest = NULL;
    const unsigned long thread = strtoul(text, &rest, 10);
    const char *bracket = strchr(rest, '[');
    const char *slash = bracket != NULL ? strchr(bracket, '/') : NULL;
    if (slash == NULL) {
        return;
    }
    const uint64_t host = strtoull(rest + 1, NULL, 16);
    const uint64_t guest = strtoull(slash + 1, NULL, 16);
    uint32_t *block = look_up(&trace->translated, host);
    uint32_t *fresh = look_up(&trace->fresh, guest);
    if (*fresh != 0) {
        const bool is_thumb = (strtoull(bracket + 1, NULL, 16) >> THUMB_BIT & 1) != 0;
        trace->lengths.items[*fresh] = count_instructions(trace, *fresh, is_thumb);
        *block = *fresh;
        *fresh = 0;
    }
    if (guest == trace->marker) {
        trace->inside = true;
        trace->return_address =
            guest + (trace->listed.in_halves ? 2 * words_in(trace, *block) : TW_INSTRUCTION_SIZE);
        trace->thread = thread;
        trace->path.count = 0;
    } else if (trace->inside && thread != trace->thread) {
        trace->counts.other_threads = true;
    } else if (trace->inside && guest == trace->return_address) {
        end_call(trace);
    } else if (trace->inside) {
        append(&trace->path, *block);
        trace->last_host = host;
    }
}

// The block that was just named did not run, because a signal came. It will be named again.
static void take_back(tw_trace *trace, const char *host) {
    if (trace->inside && trace->path.count > 0 && strtoull(host, NULL, 16) == trace->last_host) {
        trace->path.count--;
    }
}

void tw_trace_add_line(tw_trace *trace, const char *line) {
    if (tw_skip_prefix(&line, "Trace ")) {
        add_execution(trace, line);
    } else if (tw_skip_prefix(&line, "Stopped execution of TB chain before ")) {
        take_back(trace, line);
    } else {
        tw_read_listing(&trace->listed, line, add_instruction, trace);
    }
}

tw_counts tw_trace_counts(const tw_trace *trace) {
    return trace->counts;
}

uint32_t *tw_trace_sample(const tw_trace *trace, size_t limit, size_t *count) {
    const uint64_t total = length_of_path(trace);
    const size_t stretches = total > limit ? (limit + STRETCH - 1) / STRETCH : 1;
    const size_t length = total > limit ? limit / stretches : total;
    const uint64_t share = total / stretches;
    // A random start within each share: even steps could keep pace with a loop.
    tw_random random = {0};
    list sample = {0};
    size_t step = 0;
    uint64_t step_start = 0;
    for (size_t i = 0; i < stretches; i++) {
        const uint64_t first = i * share + tw_random_bits(&random) % (share - length + 1);
        for (uint64_t at = first; at < first + length; at++) {
            while (at - step_start >= length_of(trace, trace->path.items[step])) {
                step_start += length_of(trace, trace->path.items[step++]);
            }
            const size_t start = trace->starts.items[trace->path.items[step]];
            append(&sample, trace->words.items[start + (at - step_start)]);
        }
    }
    *count = sample.count;
    return sample.items;
}
