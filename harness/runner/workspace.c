#include "workspace.h"

#include "blocks.h"

#include <twincheck/kernel.h>

// Canary bytes on the side that has no guard page.
enum { MOAT = 64 };

void tw_workspace_place(tw_workspace *space, size_t size, bool at_start, size_t slack,
                        size_t alignment) {
    space->size = size;
    space->before = at_start ? 0 : MOAT;
    space->after = tw_round_up_to(tw_align(size + slack), alignment) - size + (at_start ? MOAT : 0);
    uint8_t *tail = tw_arena_tail(&space->arena, space->before + size + space->after);
    uint8_t *place = at_start ? space->arena.writable : tail + space->before;
    space->data = tw_arena_lend(&space->arena, place, false);
}

void tw_workspace_arm(tw_workspace *space, uint8_t canary) {
    space->canary = canary;
    tw_fill_block(space->data - space->before, canary, space->before);
    tw_fill_block(space->data + space->size, canary, space->after);
}

// Goes outward, from `nearest` by `step`.
static const uint8_t *find_change(const uint8_t *nearest, ptrdiff_t step, size_t size,
                                  uint8_t canary) {
    if (size >= MOAT && tw_block_is_filled(step > 0 ? nearest : nearest + 1 - size, canary, size)) {
        return NULL;
    }
    for (size_t i = 0; i < size; i++, nearest += step) {
        if (*nearest != canary) {
            return nearest;
        }
    }
    return NULL;
}

const uint8_t *tw_workspace_find_damage(const tw_workspace *space) {
    const uint8_t *past = find_change(space->data + space->size, 1, space->after, space->canary);
    return past != NULL ? past : find_change(space->data - 1, -1, space->before, space->canary);
}
