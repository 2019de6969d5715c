#include "product.h"

#include "movement/box.h"
#include "weighted/layer.h"

void tw_convert_view(const tw_conversion *conversion, tw_view to, tw_view from) {
    // A conversion steps through its input, so it gets a broadcast row one group at a time.
    const size_t most = from.column_step == 0 ? TW_GROUP : to.columns;
    for (size_t column = 0; column < to.columns; column += most) {
        const tw_block block = {
            .length = tw_smaller(to.columns - column, most),
            .rows = to.rows,
            .operand_count = 2,
            .operands = {{to.first + column * to.column_step, tw_type_size(to.type), to.column_step,
                          to.row_step},
                         {from.first, tw_type_size(from.type), from.column_step, from.row_step}},
        };
        tw_map_block(conversion->map.span, conversion, &block);
    }
}

// Where the parts of scratch begin; the left matrix's rows come first.
typedef struct layout {
    size_t panel, narrow, interleaved, row_terms, sums, end;
} layout;

// Rows are padded to the method's granule, and widening works in steps; this allows for both.
static layout lay_out(size_t rows, size_t depth) {
    enum { STEP = TW_STAGE_BYTES };
    const size_t terms = tw_count_parts(tw_smaller(depth, TW_PRODUCT_CHUNK), STEP) * STEP;
    layout at = {.panel = rows * terms * sizeof(float)};
    at.narrow = at.panel + (1 + terms) * TW_PANEL_BYTES;
    at.interleaved = at.narrow + terms * (rows > TW_PANEL ? rows : TW_PANEL) * sizeof(uint16_t);
    at.row_terms = at.interleaved + tw_whole_tiles(rows) * terms * sizeof(uint16_t);
    at.sums = at.row_terms + tw_whole_tiles(rows) * sizeof(int32_t);
    at.end = at.sums + (tw_whole_tiles(rows) + 1) * TW_PANEL_BYTES;
    return at;
}

size_t tw_product_scratch(size_t rows, size_t depth) {
    return lay_out(rows, depth).end;
}

// Lays a matrix out as [rows / run][width][run], in its own type.
static void arrange(char *to, tw_view from, size_t width, size_t run) {
    const size_t size = tw_type_size(from.type);
    // Whole runs, and then any rows that are left.
    for (size_t row = 0; row < from.rows;) {
        const size_t length = tw_smaller(run, from.rows - row);
        const size_t runs = (from.rows - row) / length;
        tw_box box;
        tw_box_start(&box, from.first + row * from.row_step, to + row * width * size, size);
        tw_box_add(&box, (tw_axis){length, from.row_step, size});
        tw_box_add(&box, (tw_axis){from.columns, from.column_step, run * size});
        tw_box_add(&box, (tw_axis){runs, run * from.row_step, width * run * size});
        tw_box_copy(&box);
        row += runs * length;
    }
}

// The same in the working format, with zeros up to `height` rows.
static void stage(const tw_method *method, char *to, tw_view from, size_t height, size_t width,
                  size_t run, char *narrow) {
    const size_t size = tw_type_size(from.type);
    const size_t count = height * width;
    tw_widen *widen = tw_choose_widen(from.type, method->element_size);
    char *arranged = widen != NULL ? narrow : to;
    if (from.rows * from.columns < count) {
        memset(arranged, from.zero_point, count * size);
    }
    arrange(arranged, from, width, run);
    if (widen != NULL) {
        widen(to, narrow, count, from.zero_point);
    }
}

// Methods that take bytes leave the zero points in. For bytes a and b with zero points y and z,
//
//     sum((a - y) * (b - z)) = sum(a * b) - y * sum(b) - z * sum(a - y)
//
// Padding holds the zero points, so it adds nothing.
static int32_t zero_point_as_s8(tw_view view) {
    return view.type == TW_QU8 ? view.zero_point + INT8_MIN : view.zero_point;
}

// The last term, for each row.
static void find_row_terms(tw_input_rows rows, int32_t y, int32_t z, int32_t *terms) {
    for (size_t row = 0; row < rows.count; row++) {
        const char *a = rows.first + row * rows.step;
        int16x8_t sums = vdupq_n_s16(0);
        size_t left = rows.bytes;
        for (; left >= TW_VECTOR; left -= TW_VECTOR, a += TW_VECTOR) {
            sums = vpadalq_s8(sums, vld1q_s8((const int8_t *)a));
        }
        sums = vpadalq_s8(sums, vreinterpretq_s8_u8(tw_load_bytes(a, left)));
        terms[row] = -z * (vaddlvq_s16(sums) - y * (int32_t)rows.bytes);
    }
}

// The middle term, for each column of a panel whose runs are of four bytes.
static void find_column_terms(const char *panel, size_t depth, int32_t y, int32_t *terms) {
    int16x8_t sums[4] = {0};
    for (const char *end = panel + depth * TW_PANEL; panel < end; panel += TW_QUAD) {
        const int8x16x4_t b = vld1q_s8_x4((const int8_t *)panel);
        TW_UNROLLED
        for (size_t i = 0; i < 4; i++) {
            sums[i] = vpadalq_s8(sums[i], b.val[i]);
        }
    }
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        vst1q_s32(terms + 4 * i, vmulq_n_s32(vpaddlq_s16(sums[i]), -y));
    }
}

// `row_terms` is null for sums of floats.
static void add_sums(float *totals, size_t step, const float *sums, size_t rows,
                     const int32_t *row_terms) {
    for (size_t row = 0; row < rows; row++, totals += step, sums += TW_PANEL) {
        const int32x4_t term = vdupq_n_s32(row_terms != NULL ? row_terms[row] : 0);
        TW_UNROLLED
        for (size_t i = 0; i < TW_PANEL; i += 4) {
            const float32x4_t raw = vld1q_f32(sums + i);
            const float32x4_t sum =
                row_terms == NULL ? raw : vcvtq_f32_s32(vreinterpretq_s32_f32(raw) + term);
            vst1q_f32(totals + i, vaddq_f32(vld1q_f32(totals + i), sum));
        }
    }
}

void tw_add_product(const tw_method *method, tw_view left, tw_view right, float *totals,
                    char *scratch) {
    const layout at = lay_out(left.rows, left.columns);
    const size_t size = method->element_size;
    char *panel = scratch + at.panel;
    float *sums = (float *)(scratch + at.sums);
    int32_t *row_terms = (int32_t *)(scratch + at.row_terms);
    memset(panel, 0, TW_PANEL_BYTES); // what the sums start at
    memset(row_terms, 0, left.rows * sizeof *row_terms);
    const int32_t y = zero_point_as_s8(left);
    const int32_t z = zero_point_as_s8(right);
    for (size_t first = 0; first < left.columns; first += TW_PRODUCT_CHUNK) {
        const size_t terms = tw_smaller(left.columns - first, TW_PRODUCT_CHUNK);
        const size_t padded = tw_row_bytes(method, terms) / size;
        const tw_view own = tw_view_columns(left, first, terms);
        tw_input_rows rows = {own.first, own.row_step, own.rows, padded * size};
        if (tw_choose_widen(own.type, size) != NULL || own.column_step != size || padded != terms) {
            stage(method, scratch, own, own.rows, padded, 1, scratch + at.narrow);
            rows.first = scratch;
            rows.step = rows.bytes;
        }
        if (size == 1 && z != 0) {
            find_row_terms(rows, y, z, row_terms);
        }
        tw_product product = {
            .rows = method->interleaves ? tw_interleave_rows(scratch + at.interleaved, rows) : rows,
            .weights = panel + TW_PANEL_BYTES,
            .start = panel,
            .sums = sums,
            .sums_step = TW_PANEL_BYTES};
        for (size_t column = 0; column < right.columns; column += TW_PANEL) {
            const size_t columns = tw_smaller(right.columns - column, TW_PANEL);
            stage(method, panel + TW_PANEL_BYTES,
                  tw_view_columns(tw_view_rows(right, first, terms), column, columns), padded,
                  TW_PANEL, method->run, scratch + at.narrow);
            if (size == 1 && y != 0) {
                find_column_terms(product.weights, padded, y, (int32_t *)panel);
            }
            product.channels = columns;
            method->multiply(&product);
            add_sums(totals + column, tw_totals_step(right.columns), sums, own.rows,
                     tw_type_is_float(own.type) ? NULL : row_terms);
        }
    }
}
