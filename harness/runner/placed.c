#include "placed.h"

#include "blocks.h"
#include "protocol/far.h"
#include "protocol/placement.h"

#include <stdio.h>
#include <string.h>

// Poison on the side of a tensor that has no guard page in this run.
enum { MOAT = 64 };
// The same on every page size, so that a case line means one thing.
enum { MAX_GUARDED_ROWS = 256, SMALLEST_PAGE = 4096 };

static size_t row_count(const tw_tensor *tensor) {
    return tw_tensor_count(tensor) / tensor->shape[tensor->rank - 1];
}

static size_t row_span(const tw_tensor *tensor) {
    const uint32_t last = tensor->rank - 1;
    return (tensor->shape[last] - 1) * tensor->strides[last] + tw_type_size(tensor->type);
}

bool tw_spread_rows(tw_tensor *tensor, size_t slack) {
    const size_t room = SMALLEST_PAGE - 2 * MOAT - TW_MAX_OFFSET * sizeof(float);
    if (tensor->rank < 2 || tw_tensor_count(tensor) == 0 || row_count(tensor) > MAX_GUARDED_ROWS ||
        row_span(tensor) + slack > room) {
        return false;
    }
    size_t stride = 2 * tw_page_size();
    for (uint32_t axis = tensor->rank - 1; axis-- > 0;) {
        tensor->strides[axis] = stride;
        stride *= tensor->shape[axis];
    }
    return true;
}

tw_placed tw_place(tw_arena *arena, const tw_tensor *tensor, const tw_site *site) {
    const size_t element = tw_type_size(tensor->type);
    const size_t slack = (site->slack + element - 1) / element * element;
    const size_t span = arena->striped ? row_span(tensor) : tw_tensor_span(tensor);
    const size_t before = tw_round_up_to(
        site->margin.before + (site->at_start ? site->offset * element : MOAT), site->alignment);
    const size_t least_after = site->margin.after + slack + (site->at_start ? MOAT : 0);
    const size_t after = tw_round_up_to(span + least_after, site->alignment) - span;
    tw_placed placed = {.tensor = *tensor,
                        .arena = arena,
                        .poison = site->poison,
                        .zone_size = before + span + after,
                        .zone_count = arena->striped ? row_count(tensor) : 1,
                        .zone_rank = arena->striped ? tensor->rank - 1 : 0};
    // Room for both places side by side, so that a pointer kept from one run misses the next.
    const size_t share = arena->striped ? tw_page_size() : placed.zone_size + 512;
    tw_arena_reserve(arena, 2 * share * placed.zone_count);
    const size_t end = arena->striped ? tw_page_size() : arena->size;
    placed.zone = arena->writable + (site->at_start ? 0 : end - placed.zone_size);
    placed.data = placed.zone + before;
    tw_placed_poison(&placed);
    return placed;
}

static size_t zone_offset(const tw_placed *placed, size_t zone) {
    size_t offset = 0;
    for (uint32_t axis = placed->zone_rank; zone > 0 && axis-- > 0;) {
        offset += zone % placed->tensor.shape[axis] * placed->tensor.strides[axis];
        zone /= placed->tensor.shape[axis];
    }
    return offset;
}

tw_placed tw_place_apart(tw_arena *arena, size_t slot, const tw_tensor *tensor,
                         const tw_site *site) {
    const tw_parts parts = tw_far_parts(tensor);
    const size_t element = tw_type_size(tensor->type);
    const size_t shift = site->offset * element;
    const size_t before =
        tw_round_up_to(site->margin.before + MOAT + (site->at_start ? shift : 0), site->alignment);
    const size_t after = site->margin.after + site->slack + MOAT + (site->at_start ? 0 : shift);
    tw_placed placed = {.tensor = *tensor,
                        .arena = arena,
                        .poison = site->poison,
                        .zone_size = before + parts.span + after,
                        .zone_count = parts.count,
                        .zone_rank = parts.rank};
    size_t offsets[TW_MAX_FAR_PARTS];
    for (size_t i = 0; i < parts.count && i < TW_MAX_FAR_PARTS; i++) {
        offsets[i] = zone_offset(&placed, i);
    }
    if (parts.count <= TW_MAX_FAR_PARTS &&
        tw_arena_map_islands(arena, slot, offsets, parts.count, placed.zone_size)) {
        placed.zone = arena->writable;
        placed.data = placed.zone + before;
        tw_placed_poison(&placed);
    }
    return placed;
}

void tw_placed_poison(const tw_placed *placed) {
    for (size_t i = 0; i < placed->zone_count; i++) {
        tw_fill_block(placed->zone + zone_offset(placed, i), placed->poison, placed->zone_size);
    }
}

const uint8_t *tw_placed_find_damage(const tw_placed *placed) {
    for (size_t i = 0; i < placed->zone_count; i++) {
        const uint8_t *zone = placed->zone + zone_offset(placed, i);
        if (!tw_block_is_filled(zone, placed->poison, placed->zone_size)) {
            while (*zone == placed->poison) {
                zone++;
            }
            return zone;
        }
    }
    return NULL;
}

// The element that a byte belongs to. False if it lies outside the tensor or in a gap.
static bool locate(const tw_placed *placed, const uint8_t *address, size_t *position) {
    const tw_tensor *tensor = &placed->tensor;
    size_t offset = (size_t)(address - placed->data);
    bool inside = offset < tw_tensor_span(tensor);
    for (uint32_t axis = 0; inside && axis < tensor->rank; axis++) {
        position[axis] = tensor->shape[axis] > 1 ? offset / tensor->strides[axis] : 0;
        offset -= position[axis] * tensor->strides[axis];
        inside = position[axis] < tensor->shape[axis];
    }
    return inside && offset < tw_type_size(tensor->type);
}

bool tw_placed_holds(const tw_placed *placed, const uint8_t *address) {
    size_t position[TW_MAX_RANK];
    return locate(placed, address, position);
}

// Whether the address would be an element's if its offset had not lost its high bits.
static bool is_cut_short(const tw_placed *placed, const uint8_t *address) {
    const uint64_t span = tw_tensor_span(&placed->tensor);
    bool found = false;
    for (uint64_t lost = UINT64_C(1) << 32; !found && lost < 2 * span; lost += UINT64_C(1) << 32) {
        found = tw_placed_holds(placed, address + lost);
    }
    return found && !tw_placed_holds(placed, address);
}

void tw_placed_describe(const tw_placed *placed, const char *name, const uint8_t *address,
                        char *text, size_t size) {
    const long offset = address - placed->data; // newlib prints no ptrdiff_t or size_t
    const unsigned long span = tw_tensor_span(&placed->tensor);
    size_t position[TW_MAX_RANK] = {0};
    if (is_cut_short(placed, address)) {
        snprintf(text, size, "offset %ld of %s, which is an element's offset cut to 32 bits",
                 offset, name);
    } else if (offset < 0) {
        snprintf(text, size, "offset %ld, before the start of %s", offset, name);
    } else if ((size_t)offset >= span) {
        snprintf(text, size, "offset %ld, past the end of %s (%lu bytes)", offset, name, span);
    } else if (!locate(placed, address, position)) {
        snprintf(text, size, "offset %ld, in a gap of %s", offset, name);
    } else {
        size_t length = (size_t)snprintf(text, size, "offset %ld of %s, element ", offset, name);
        for (uint32_t axis = 0; axis < placed->tensor.rank && length < size; axis++) {
            length += (size_t)snprintf(text + length, size - length, "%c%lu%s", axis ? ',' : '[',
                                       (unsigned long)position[axis],
                                       axis + 1 == placed->tensor.rank ? "]" : "");
        }
    }
}
