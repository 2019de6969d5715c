#include "runner/arena.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

// Wide enough that an access which is off by whole rows still lands in it.
enum { GUARD_SIZE = 1 << 20 };

size_t tw_page_size(void) {
    return (size_t)getpagesize();
}

static void require(bool ok) {
    if (!ok) {
        perror("twincheck-runner: cannot map guarded memory");
        _exit(2);
    }
}

static uint8_t *map_view(const tw_arena *arena, int protection) {
    uint8_t *guarded = mmap(NULL, arena->size + 2 * (size_t)GUARD_SIZE, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(guarded != MAP_FAILED);
    uint8_t *view =
        mmap(guarded + GUARD_SIZE, arena->size, protection, MAP_SHARED | MAP_FIXED, arena->file, 0);
    require(view != MAP_FAILED);
    const size_t page = tw_page_size();
    for (size_t at = page; arena->striped && at < arena->size; at += 2 * page) {
        require(mprotect(view + at, page, PROT_NONE) == 0);
    }
    return view;
}

void tw_arena_grow(tw_arena *arena, size_t size) {
    if (arena->size > 0) {
        munmap(arena->writable - GUARD_SIZE, arena->size + 2 * (size_t)GUARD_SIZE);
        munmap(arena->read_only - GUARD_SIZE, arena->size + 2 * (size_t)GUARD_SIZE);
        close(arena->file);
    }
    arena->size = 32 * tw_page_size();
    while (arena->size < size) {
        require(arena->size <= SIZE_MAX / 4);
        arena->size *= 2;
    }
    arena->file = memfd_create("twincheck", MFD_CLOEXEC);
    require(arena->file >= 0 && ftruncate(arena->file, (off_t)arena->size) == 0);
    arena->writable = map_view(arena, PROT_READ | PROT_WRITE);
    arena->read_only = map_view(arena, PROT_READ);
}

// The mappings stay: QEMU 7.2 keeps a record of every address that was ever mapped.
void tw_arenas_trim(tw_arena arenas[], size_t count) {
    for (tw_arena *arena = arenas; arena < arenas + count; arena++) {
        if (arena->is_swollen) {
            require(ftruncate(arena->file, 0) == 0 &&
                    ftruncate(arena->file, (off_t)arena->size) == 0);
            arena->is_swollen = false;
        }
    }
}

// Each arena keeps its mappings, and their guards are always up.
void tw_arenas_recycle(void) {
}

void tw_raise_guards(void) {
}

void tw_lower_guards(void) {
}

bool tw_arena_locate(const tw_arena *arena, const void *address, const uint8_t **place) {
    const uint8_t *const views[] = {arena->writable, arena->read_only};
    for (size_t i = 0; arena->writable != NULL && i < 2; i++) {
        const ptrdiff_t offset = (ptrdiff_t)((uintptr_t)address - (uintptr_t)views[i]);
        if (arena->island_count > 0
                ? tw_is_near_an_island(arena, offset)
                : offset >= -GUARD_SIZE && offset < (ptrdiff_t)arena->size + GUARD_SIZE) {
            *place = arena->writable + offset;
            return true;
        }
    }
    return false;
}
