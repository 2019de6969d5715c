// Finds the matrix in a box, picks the way to transpose it, and covers it with tiles.
#include "transpose.h"

#include "common/specialize.h"

enum {
    LARGEST_UNIT = 8,
    MOST_CHANNELS = 4,
    // Lines are cut to so many units, so that the cache lines which one leaves half written are
    // still in the first-level cache when the next comes by.
    PANEL = 256,
};

// A matrix as seen from lines of tiles: they run `along` one axis and are stacked `across` the
// other. The last line may use a thinner tile.
typedef struct covering {
    tw_axis along, across;
    const tw_tile *tile, *edge;
    size_t thickness, edge_thickness;
} covering;

static const tw_tile *find_tile(const tw_matrix *matrix, size_t unit) {
    for (const tw_tile *tile = tw_tiles; tile->unit != 0; tile++) {
        if (tile->unit == unit && tile->rows <= matrix->rows && tile->columns <= matrix->columns) {
            return tile;
        }
    }
    return NULL;
}

static covering plan_covering(const tw_matrix *matrix, const tw_tile *tile) {
    const size_t unit = tile->unit;
    const tw_axis rows = {matrix->rows, matrix->in_stride, unit};
    const tw_axis columns = {matrix->columns, unit, matrix->out_stride};
    if (tw_tile_runs_down(unit, tile->rows, tile->columns)) {
        return (covering){rows, columns, tile, tile, tile->columns, tile->columns};
    }
    const size_t left = matrix->rows & (tile->rows - 1U); // sides are powers of two
    const tw_tile *edge = tile;
    for (const tw_tile *other = tile + 1; other->unit == unit; other++) {
        if (other->columns == tile->columns && other->rows >= left) {
            edge = other;
        }
    }
    return (covering){columns, rows, tile, edge, tile->rows, edge->rows};
}

static void cover(const uint8_t *in, uint8_t *out, const tw_matrix *matrix, const covering *plan) {
    const tw_axis along = plan->along;
    const tw_axis across = plan->across;
    for (size_t start = 0, length = 0; start < along.extent; start += length) {
        const size_t left = along.extent - start;
        length = left < PANEL + TW_VECTOR ? left : PANEL; // never leaves less than a tile
        for (size_t line = 0; line < across.extent; line += plan->thickness) {
            const bool whole = line + plan->thickness <= across.extent;
            const size_t at = whole ? line : across.extent - plan->edge_thickness;
            (whole ? plan->tile : plan->edge)
                ->line(in + start * along.in_step + at * across.in_step,
                       out + start * along.out_step + at * across.out_step, matrix, length);
        }
    }
}

// Whether structure loads or stores can take pixels that lie `stride` bytes apart.
static bool are_packed_pixels(size_t channels, size_t pixels, size_t stride, size_t unit) {
    return channels > 1 && channels <= MOST_CHANNELS && stride == channels * unit &&
           unit < LARGEST_UNIT && pixels * unit >= TW_VECTOR;
}

bool tw_try_transpose(tw_box *box) {
    const size_t unit = box->unit;
    if (unit > LARGEST_UNIT || (unit & (unit - 1)) != 0) {
        return false;
    }
    // A side with no contiguous axis gets one of extent 1, which makes a gather or a scatter.
    const uint32_t row_axis = tw_box_axis(box, 0).out_step == unit ? 0 : box->rank;
    uint32_t column_axis = 0;
    while (column_axis < box->rank && box->axes[column_axis].in_step != unit) {
        column_axis++;
    }
    const tw_axis rows = tw_box_axis(box, row_axis);
    const tw_axis columns = tw_box_axis(box, column_axis);
    const tw_matrix matrix = {rows.extent, columns.extent, rows.in_step, columns.out_step};
    const tw_tile *tile = find_tile(&matrix, unit);
    if (tile == NULL) {
        return false;
    }
    const bool interleaves = are_packed_pixels(rows.extent, columns.extent, columns.out_step, unit);
    const bool deinterleaves = are_packed_pixels(columns.extent, rows.extent, rows.in_step, unit);
    const covering plan = plan_covering(&matrix, tile);

    tw_box_take(box, column_axis);
    tw_box_take(box, row_axis);
    size_t position[TW_MAX_RANK] = {0};
    do {
        if (interleaves) {
            tw_interleave(box->in, box->out, &matrix, unit);
        } else if (deinterleaves) {
            tw_deinterleave(box->in, box->out, &matrix, unit);
        } else {
            cover(box->in, box->out, &matrix, &plan);
        }
    } while (tw_box_next(box, position));
    return true;
}
