// Arenas of which only a few far-flung stretches exist. The space between them is not even
// reserved, since QEMU 7.2 would spend megabytes on its record of each gigabyte.
#include "runner/arena.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// Linux and QEMU put nothing from here up to 2^38, even with 39 bits of address.
#define FIRST_ADDRESS (UINT64_C(1) << 34)

// The views of all tensors fit between two islands that are 2^30 bytes apart.
enum { VIEW_PITCH = 41 << 20, PLACES_TO_TRY = 8, NEAR = 1 << 20 };

static void unmap(uint8_t *view, const tw_island islands[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        munmap(view + islands[i].offset, islands[i].size);
    }
}

// Maps all islands or none. An address is only a hint, so that it replaces nothing.
static bool map_at(const tw_arena *arena, uint8_t *view, int protection) {
    size_t position = 0;
    for (size_t i = 0; i < arena->island_count; i++) {
        const tw_island *island = &arena->islands[i];
        void *place = mmap(view + island->offset, island->size, protection, MAP_SHARED, arena->file,
                           (off_t)position);
        if (place != view + island->offset) {
            if (place != MAP_FAILED) {
                munmap(place, island->size);
            }
            unmap(view, arena->islands, i);
            return false;
        }
        position += island->size;
    }
    return true;
}

static uint8_t *map_view(const tw_arena *arena, size_t number, int protection) {
    for (uint64_t tries = 0; tries < PLACES_TO_TRY; tries++) {
        const uint64_t address = FIRST_ADDRESS + number * VIEW_PITCH + tries * 0x105300000;
        uint8_t *view = (uint8_t *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
        if (map_at(arena, view, protection)) {
            return view;
        }
    }
    return NULL;
}

static void clear(tw_arena *arena) {
    if (arena->writable != NULL) {
        unmap(arena->writable, arena->islands, arena->island_count);
    }
    if (arena->read_only != NULL) {
        unmap(arena->read_only, arena->islands, arena->island_count);
    }
    if (arena->file > 0) {
        close(arena->file);
    }
    free(arena->islands);
    *arena = (tw_arena){0};
}

// The pages that hold so many bytes from an offset.
static tw_island island_at(size_t offset, size_t size) {
    const size_t page = tw_page_size();
    const size_t first = offset / page * page;
    return (tw_island){first, (offset + size - first + page - 1) / page * page};
}

static bool has_islands(const tw_arena *arena, const size_t offsets[], size_t count, size_t size) {
    bool same = arena->island_count == count && arena->writable != NULL && arena->read_only != NULL;
    for (size_t i = 0; same && i < count; i++) {
        const tw_island wanted = island_at(offsets[i], size);
        same = arena->islands[i].offset == wanted.offset && arena->islands[i].size == wanted.size;
    }
    return same;
}

bool tw_arena_map_islands(tw_arena *arena, size_t number, const size_t offsets[], size_t count,
                          size_t size) {
    if (has_islands(arena, offsets, count, size)) {
        return true;
    }
    clear(arena);
    arena->islands = calloc(count, sizeof(tw_island));
    size_t total = 0;
    for (size_t i = 0; arena->islands != NULL && i < count; i++) {
        arena->islands[i] = island_at(offsets[i], size);
        total += arena->islands[i].size;
        arena->island_count++;
    }
    arena->file = memfd_create("twincheck", MFD_CLOEXEC);
    if (total == 0 || arena->file < 0 || ftruncate(arena->file, (off_t)total) != 0) {
        return false;
    }
    arena->writable = map_view(arena, 2 * number, PROT_READ | PROT_WRITE);
    arena->read_only = map_view(arena, 2 * number + 1, PROT_READ);
    return arena->writable != NULL && arena->read_only != NULL;
}

bool tw_is_near_an_island(const tw_arena *arena, ptrdiff_t offset) {
    bool near = false;
    for (size_t i = 0; i < arena->island_count; i++) {
        const tw_island *island = &arena->islands[i];
        near |=
            (uint32_t)((size_t)offset - island->offset + NEAR) < island->size + 2 * (size_t)NEAR;
    }
    return near;
}
