// Memory between guard pages. It is mapped twice, writable and read-only, so that handing a
// kernel a read-only input costs no system call. An arena is reused from case to case.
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
    bool striped;       // every second page is a guard page too
    bool is_swollen;    // more than TW_KEPT_SIZE was reserved since the last trim
    tw_island *islands; // if there are any, nothing else is mapped
    size_t island_count;
} tw_arena;

size_t tw_page_size(void);

void tw_arena_grow(tw_arena *arena, size_t size);
// Frees the pages of the swollen ones, losing their contents.
void tw_arenas_trim(tw_arena arenas[], size_t count);

// Grows the arena to at least `size` bytes, losing its contents. Exits if memory runs out.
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

static inline uint8_t *tw_arena_read_only(const tw_arena *arena, const uint8_t *place) {
    return arena->read_only + (place - arena->writable);
}
