// A tensor laid out in an arena, with poison in its gaps and round it.
#pragma once

#include "arena.h"

#include <twincheck/kernel.h>

// Where to put a tensor.
typedef struct tw_site {
    bool at_start;    // against the leading guard page, not the trailing one
    size_t offset;    // elements from the leading guard page
    size_t slack;     // readable bytes before the trailing one
    size_t alignment; // of element 0, which may keep the tensor a little off its guard page
    tw_margin margin;
    uint8_t poison;
} tw_site;

typedef struct tw_placed {
    tw_tensor tensor;
    tw_arena *arena;
    uint8_t *data; // element 0, in the writable mapping
    uint8_t poison;
    // The poisoned stretches: one for each position along the first `zone_rank` axes. That is one
    // in all, or one for each row in a striped arena, or one for each island.
    uint8_t *zone;
    size_t zone_size, zone_count;
    uint32_t zone_rank;
} tw_placed;

// Gives each row of the tensor a page of a striped arena. False, and no change, if it cannot fit.
bool tw_spread_rows(tw_tensor *tensor, size_t slack);

// Chooses the place, and fills it with poison.
tw_placed tw_place(tw_arena *arena, const tw_tensor *tensor, const tw_site *site);
// Likewise for a tensor with far gaps, in an arena of islands. No `data` if there is no room.
tw_placed tw_place_apart(tw_arena *arena, size_t slot, const tw_tensor *tensor,
                         const tw_site *site);
void tw_placed_poison(const tw_placed *placed);

// `dense` always holds the whole tensor without gaps.
void tw_placed_store(const tw_placed *placed, const void *dense);
// Moves a window's elements to `dense`, and leaves poison in their place.
void tw_placed_gather(const tw_placed *placed, const tw_window *window, void *dense);

// The first byte that is not poison; null if there is none.
const uint8_t *tw_placed_find_damage(const tw_placed *placed);

// Says where an address lies, such as "4 bytes past the end of input 0".
void tw_placed_describe(const tw_placed *placed, const char *name, const uint8_t *address,
                        char *text, size_t size);
// Whether the address is part of an element.
bool tw_placed_holds(const tw_placed *placed, const uint8_t *address);
