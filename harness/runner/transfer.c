// Copies between a placed tensor and its dense form.
#include "blocks.h"
#include "placed.h"

// A window as contiguous runs of bytes, in the placed tensor and in its dense form.
typedef struct runs {
    uint8_t *placed, *dense;
    size_t size;
    uint32_t rank;
    struct run_axis {
        size_t extent, step, dense_step, position;
    } axes[TW_MAX_RANK]; // innermost first; there is at least one
} runs;

// Merges the axes that adjoin on both sides.
static void find_runs(runs *found, const tw_tensor *tensor, const tw_window *window) {
    size_t dense_step = found->size = tw_type_size(tensor->type);
    found->rank = 0;
    found->axes[0] = (struct run_axis){.extent = 1};
    for (uint32_t axis = tensor->rank; axis-- > 0; dense_step *= tensor->shape[axis]) {
        const size_t extent = window->end[axis] - window->begin[axis];
        const size_t step = tensor->strides[axis];
        struct run_axis *inner = &found->axes[found->rank > 0 ? found->rank - 1 : 0];
        found->placed += window->begin[axis] * step;
        found->dense += window->begin[axis] * dense_step;
        if (found->rank == 0 && step == found->size && dense_step == found->size) {
            found->size *= extent;
        } else if (step == inner->extent * inner->step &&
                   dense_step == inner->extent * inner->dense_step) {
            inner->extent *= extent;
        } else if (extent > 1) {
            found->axes[found->rank++] = (struct run_axis){extent, step, dense_step, 0};
        }
    }
}

// Moves on to the next position along the axes outside the innermost; false after the last.
TW_BLOCK_INLINE bool next_runs(runs *all) {
    for (struct run_axis *axis = all->axes + 1; axis < all->axes + all->rank; axis++) {
        if (++axis->position < axis->extent) {
            all->placed += axis->step;
            all->dense += axis->dense_step;
            return true;
        }
        all->placed -= (axis->extent - 1) * axis->step;
        all->dense -= (axis->extent - 1) * axis->dense_step;
        axis->position = 0;
    }
    return false;
}

// For runs of at least `unit` bytes. With a poison it gathers, and without one it stores.
TW_BLOCK_INLINE void move_runs(runs *all, const uint8_t *poison, size_t size, size_t unit) {
    const struct run_axis inner = all->axes[0];
    const tw_pattern_block pattern = tw_repeat_byte(poison != NULL ? *poison : 0);
    do {
        uint8_t *placed = all->placed;
        uint8_t *dense = all->dense;
        for (size_t i = 0; i < inner.extent; i++) {
            if (poison == NULL) {
                tw_copy_units(placed + i * inner.step, dense + i * inner.dense_step, 1, size, unit);
            } else {
                tw_copy_units(dense + i * inner.dense_step, placed + i * inner.step, 1, size, unit);
                tw_copy_units(placed + i * inner.step, pattern.bytes, 0, size, unit);
            }
        }
    } while (next_runs(all));
}

TW_BLOCK_INLINE void move_window(const tw_placed *placed, const tw_window *window, uint8_t *dense,
                                 const uint8_t *poison) {
    if (tw_window_is_empty(window)) {
        return;
    }
    runs all;
    all.placed = placed->data;
    all.dense = dense;
    find_runs(&all, &placed->tensor, window);
    if (all.size >= 64) {
        move_runs(&all, poison, all.size, 64);
    } else if (all.size >= 16) {
        move_runs(&all, poison, all.size, 16);
    } else if (all.size > 4) {
        move_runs(&all, poison, all.size, 4);
    } else if (all.size == 4) {
        move_runs(&all, poison, 4, 4);
    } else if (all.size >= 2) {
        move_runs(&all, poison, all.size, 2);
    } else {
        move_runs(&all, poison, 1, 1);
    }
}

void tw_placed_store(const tw_placed *placed, const void *dense) {
    const tw_window whole = tw_whole_window(&placed->tensor);
    move_window(placed, &whole, (uint8_t *)dense, NULL);
}

void tw_placed_gather(const tw_placed *placed, const tw_window *window, void *dense) {
    move_window(placed, window, dense, &placed->poison);
}
