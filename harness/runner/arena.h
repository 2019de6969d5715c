// Memory between guard pages, reused from case to case. Linux maps it twice, writable and
// read-only, so that handing a kernel a read-only input costs no system call.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Memory above this is given back after use, or a long run would collect the largest of each
// tensor.
enum { TW_KEPT_SIZE = 2 << 20 };

typedef struct tw_island {
    size_t offset, size;
} tw_island;

typedef struct tw_arena {
    uint8_t *writable;
    uint8_t *read_only;
    size_t size;
    int file;
    bool is_read_only;  // to the kernel, as tw_arena_lend last said
    bool striped;       // every second page is a guard page too
    bool is_swollen;    // more than TW_KEPT_SIZE was reserved since the last trim
    tw_island *islands; // if there are any, nothing else is mapped
    size_t island_count;
} tw_arena;

size_t tw_page_size(void);

void tw_arena_grow(tw_arena *arena, size_t size);
// Frees the pages of the swollen ones, losing their contents.
void tw_arenas_trim(tw_arena arenas[], size_t count);
// Before a check: no arena's contents or address matter any more.
void tw_arenas_recycle(void);

// Round each call of a kernel, for a system whose guards would hinder the runner itself.
void tw_raise_guards(void);
void tw_lower_guards(void);

// Grows the arena to at least `size` bytes, losing its contents. If memory runs out, the process
// exits, or the body of tw_trap_run ends with TW_TRAP_NO_ROOM.
static inline void tw_arena_reserve(tw_arena *arena, size_t size) {
    if (arena->size < size || arena->size == 0) {
        tw_arena_grow(arena, size);
    }
    arena->is_swollen |= size > TW_KEPT_SIZE;
}

// Makes it an arena in which only `size` bytes from each offset exist, for a tensor that spans
// gigabytes. Arenas in use together need different small numbers. False if there is no room.
bool tw_arena_map_islands(tw_arena *arena, size_t number, const size_t offsets[], size_t count,
                          size_t size);
// In its low 32 bits, since an offset that has lost the others is the likeliest to go astray.
bool tw_is_near_an_island(const tw_arena *arena, ptrdiff_t offset);

// Whether the address is in either mapping or in the guard pages round it. If so, gives the same
// place in the writable mapping.
bool tw_arena_locate(const tw_arena *arena, const void *address, const uint8_t **place);

// `size` bytes that end at the trailing guard page.
static inline uint8_t *tw_arena_tail(tw_arena *arena, size_t size) {
    tw_arena_reserve(arena, size);
    return arena->writable + arena->size - size;
}

// The address that a kernel gets for a place in the writable mapping.
static inline void *tw_arena_lend(tw_arena *arena, void *place, bool read_only) {
    arena->is_read_only = read_only;
    return read_only ? arena->read_only + ((uint8_t *)place - arena->writable) : place;
}
