// Arenas for a memory protection unit. There is one view of memory, so an arena is read-only by
// being protected while a kernel runs. Memory is scarce, so arenas last for one check.
#include "runner/arena.h"

#include "processor.h"

static tw_arena *owners[TW_CELL_COUNT]; // by first cell

size_t tw_page_size(void) {
    return TW_NULL_GUARD;
}

// `count` is below TW_CELL_COUNT.
static tw_cells run_of(size_t first, size_t count) {
    return (((tw_cells)1 << count) - 1) << first;
}

static tw_cells cells_in_use(bool only_read_only) {
    tw_cells cells = 0;
    for (size_t i = 0; i < TW_CELL_COUNT; i++) {
        if (owners[i] != NULL && (owners[i]->is_read_only || !only_read_only)) {
            cells |= run_of(i, owners[i]->size / tw_cell_size());
        }
    }
    return cells;
}

static _Noreturn void decline(const char *reason) {
    tw_trap_raise((tw_trap){.kind = TW_TRAP_NO_ROOM, .name = reason});
}

// The first arena of a check holds the plan, which needs no guard before it.
void tw_arena_grow(tw_arena *arena, size_t size) {
    size_t others = 0;
    for (size_t i = 0; i < TW_CELL_COUNT; i++) {
        owners[i] = owners[i] == arena ? NULL : owners[i];
        others += owners[i] != NULL;
    }
    *arena = (tw_arena){0};
    if (others >= tw_most_open_runs()) {
        decline("the MPU has too few regions to guard this case");
    }
    const tw_cells used = cells_in_use(false);
    const tw_cells taken = used | used << 1 | used >> 1;
    const size_t count = size > 0 ? (size - 1) / tw_cell_size() + 1 : 1;
    for (size_t first = 0; first + count < TW_CELL_COUNT; first++) {
        if ((run_of(first, count) & taken) == 0) {
            owners[first] = arena;
            arena->writable = arena->read_only = tw_cells_start + first * tw_cell_size();
            arena->size = count * tw_cell_size();
            return;
        }
    }
    decline("the case and the kernel's working memory do not fit the runner's RAM");
}

void tw_arenas_recycle(void) {
    for (size_t i = 0; i < TW_CELL_COUNT; i++) {
        if (owners[i] != NULL) {
            *owners[i] = (tw_arena){0};
            owners[i] = NULL;
        }
    }
}

void tw_arenas_trim(tw_arena arenas[], size_t count) {
    (void)arenas, (void)count;
}

void tw_raise_guards(void) {
    tw_protect(cells_in_use(false), cells_in_use(true));
}

void tw_lower_guards(void) {
    tw_unprotect();
}

bool tw_arena_map_islands(tw_arena *arena, size_t number, const size_t offsets[], size_t count,
                          size_t size) {
    (void)arena, (void)number, (void)offsets, (void)count, (void)size;
    return false;
}

// Neighbours share a guard, and each answers for the nearer half.
bool tw_arena_locate(const tw_arena *arena, const void *address, const uint8_t **place) {
    const size_t reach = tw_cell_size() / 2;
    *place = address;
    return arena->size > 0 &&
           (uintptr_t)address - (uintptr_t)arena->writable + reach < arena->size + 2 * reach;
}
