// Strided rows of pixels narrower than a vector: NCHW, or few channels. Full vectors at every
// position beat part-filled ones at the wanted positions, so this pools a tile with a stride of
// one and then keeps every stride-th pixel.
#include "plan.h"

enum {
    TILE_WIDTH = 1024,     // bytes
    TILE_SIZE = 16384,     // bytes
    REACH = 2 * TW_VECTOR, // what one table lookup reads; it may run past the tile's rows
};

size_t tw_pool_tile_size(const tw_pool_state *state, size_t pixel) {
    const size_t stride = state->slides[TW_X].stride;
    const size_t size = state->element_size;
    if (stride == 1 || stride * size > TW_VECTOR || stride > 8 || pixel >= TW_VECTOR) {
        return 0;
    }
    const size_t width = tw_smaller(state->slides[TW_X].size * pixel, TILE_WIDTH);
    return tw_align(tw_smaller(width * state->slides[TW_Y].size, TILE_SIZE)) + REACH;
}

// One table lookup: the bytes that it picks, how many they are, and how far the next one lies.
typedef struct sieve {
    uint8x16_t picks;
    size_t kept, advance;
} sieve;

static sieve make_sieve(size_t pixel, size_t step) {
    const size_t pixels = tw_smaller(TW_VECTOR / pixel, (REACH - pixel) / step + 1);
    uint8_t picks[TW_VECTOR];
    for (size_t i = 0; i < TW_VECTOR; i++) {
        picks[i] = (uint8_t)(i / pixel * step + i % pixel);
    }
    return (sieve){vld1q_u8(picks), pixels * pixel, pixels * step};
}

// Writes `size` bytes. A whole vector is stored while there is `room` for it, since what was not
// wanted is then replaced by a later store.
static inline void sift(sieve by, const uint8_t *from, uint8_t *to, size_t size, size_t room) {
    size_t done = 0;
    const size_t roomy = room >= TW_VECTOR ? tw_smaller(size, room - TW_VECTOR + 1) : 0;
    for (; done < roomy; done += by.kept, from += by.advance) {
        vst1q_u8(to + done, vqtbl2q_u8(vld1q_u8_x2(from), by.picks));
    }
    for (; done < size; done += by.kept, from += by.advance) {
        tw_store_bytes(to + done, vqtbl2q_u8(vld1q_u8_x2(from), by.picks),
                       tw_smaller(size - done, by.kept));
    }
}

// Computes `count` columns of every row of one plane. `dense` is the region to pool into the tile.
static void thin_columns(const tw_pool_state *state, tw_pool_region *dense, tw_pool_axis rows,
                         size_t count, uint8_t *out, sieve by, void *scratch) {
    const size_t pixel = state->column_step;
    const size_t positions = (count - 1) * state->slides[TW_X].stride + 1;
    const size_t width = positions * pixel;
    const size_t height = (state->tile_size - REACH) / width;
    const size_t size = count * pixel;
    dense->axes[TW_X] = (tw_pool_axis){positions, pixel, pixel};
    for (size_t y = 0; y < rows.count; y += height, dense->in += height * rows.in) {
        const size_t filled = tw_smaller(height, rows.count - y);
        dense->axes[TW_Y] = (tw_pool_axis){filled, rows.in, width};
        tw_pool_sweep_region(state, dense, scratch);
        for (size_t row = 0; row < filled; row++) {
            const size_t room = rows.out == size ? (rows.count - y - row) * size : size;
            sift(by, dense->out + row * width, out + (y + row) * rows.out, size, room);
        }
    }
}

void tw_pool_thin_region(const tw_pool_state *state, const tw_pool_region *region, size_t pixel,
                         void *scratch) {
    const tw_pool_axis columns = region->axes[TW_X];
    const tw_pool_axis batches = region->axes[TW_POOL_BATCH];
    const tw_pool_axis single = {1, 0, 0};
    const bool is_planar = pixel == state->element_size;
    const tw_pool_axis planes = is_planar ? region->axes[TW_POOL_CHANNEL] : single;
    const size_t per_tile = (TILE_WIDTH - pixel) / columns.in + 1;
    const sieve by = make_sieve(pixel, columns.in);

    tw_pool_region dense = *region;
    dense.out = (uint8_t *)scratch + state->strip_size;
    dense.axes[TW_POOL_BATCH] = single;
    dense.axes[TW_POOL_CHANNEL].count = pixel / state->element_size;
    for (size_t batch = 0; batch < batches.count; batch++) {
        for (size_t plane = 0; plane < planes.count; plane++) {
            for (size_t x = 0; x < columns.count; x += per_tile) {
                uint8_t *out = region->out + batch * batches.out + plane * planes.out + x * pixel;
                dense.in = region->in + batch * batches.in + plane * planes.in + x * columns.in;
                thin_columns(state, &dense, region->axes[TW_Y],
                             tw_smaller(per_tile, columns.count - x), out, by, scratch);
            }
        }
    }
}
