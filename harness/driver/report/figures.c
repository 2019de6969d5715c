#include "figures.h"

#include "markup.h"

#include <math.h>
#include <string.h>

enum { MAP_WIDTH = 256, MAP_HEIGHT = 160, LARGEST_CELL = 16, SMALLEST_CELL = 4 };

static size_t cell_size(size_t room, size_t cells) {
    const size_t fitting = room / cells;
    return fitting < SMALLEST_CELL  ? SMALLEST_CELL
           : fitting > LARGEST_CELL ? LARGEST_CELL
                                    : fitting;
}

// A dashed line for each run of `mark`, so that the page stays small.
static void draw_cells(const tw_strings *map, const char *mark, const char *style, size_t width,
                       size_t height, FILE *stream) {
    tw_put_markup(stream, "<path class=\"%s\" stroke-width=\"%zu\" stroke-dasharray=\"%zu 1\" d=\"",
                  style, height - 1, width - 1);
    for (size_t row = 0; row < map->count; row++) {
        const char *cells = map->items[row];
        for (size_t column = strcspn(cells, mark); cells[column] != '\0';) {
            const size_t run = strspn(cells + column, mark);
            tw_put_markup(stream, "M%zu %.1fh%zu", column * width,
                          (double)(row * height) + (double)(height - 1) / 2, run * width);
            column += run + strcspn(cells + column + run, mark);
        }
    }
    fputs("\"/>", stream);
}

void tw_draw_map(const tw_strings *map, FILE *stream) {
    const size_t rows = map->count;
    const size_t columns = rows > 0 ? strlen(map->items[0]) : 0;
    if (columns == 0) {
        return;
    }
    const size_t width = cell_size(MAP_WIDTH, columns);
    const size_t height = cell_size(MAP_HEIGHT, rows);
    tw_put_markup(stream,
                  "<svg class=\"map\" width=\"%zu\" height=\"%zu\" role=\"img\" "
                  "aria-label=\"where the wrong elements lie\">",
                  columns * width, rows * height);
    draw_cells(map, ".", "right", width, height, stream);
    draw_cells(map, "#", "wrong", width, height, stream);
    fputs("</svg>", stream);
}

void tw_histogram_add(tw_histogram *histogram, const tw_kernel_row *kernel) {
    for (size_t bin = 0; bin < TW_ERROR_BINS; bin++) {
        histogram->cases[bin] += kernel->errors.items[bin];
        if (histogram->cases[bin] > histogram->largest) {
            histogram->largest = histogram->cases[bin];
        }
    }
}

// On a logarithmic scale, since the few cases near the bound matter most.
static double bar_height(const tw_histogram *histogram, size_t bin, double tallest) {
    const double cases = (double)histogram->cases[bin];
    return cases > 0 ? tallest * log1p(cases) / log1p((double)histogram->largest) : 0;
}

static void draw_bar(size_t bin, size_t pitch, size_t gap, double base, double height,
                     FILE *stream) {
    tw_put_markup(stream, "<rect class=\"%s\" x=\"%zu\" y=\"%.1f\" width=\"%zu\" height=\"%.1f\"/>",
                  bin + 1 < TW_ERROR_BINS ? "within" : "beyond", bin * pitch + gap, base - height,
                  pitch - 2 * gap, height);
}

void tw_draw_histogram(const tw_histogram *histogram, FILE *stream) {
    const size_t pitch = 80;
    const size_t bound = (TW_ERROR_BINS - 1) * pitch;
    const double base = 150;
    tw_put_markup(stream,
                  "<svg class=\"histogram\" viewBox=\"-10 0 %zu 175\" role=\"img\" "
                  "aria-label=\"cases by worst error\">",
                  bound + pitch + 20);
    for (size_t bin = 0; bin < TW_ERROR_BINS; bin++) {
        const double height = bar_height(histogram, bin, base - 25);
        draw_bar(bin, pitch, 4, base, height, stream);
        tw_put_markup(stream, "<text class=\"count\" x=\"%zu\" y=\"%.1f\">%zu</text>",
                      bin * pitch + pitch / 2, base - height - 6, histogram->cases[bin]);
        tw_put_markup(stream, "<text x=\"%zu\" y=\"168\">%zu%%</text>\n", bin * pitch, 10 * bin);
    }
    tw_put_markup(stream,
                  "<text x=\"%zu\" y=\"168\">beyond</text><path class=\"axis\" d=\"M0 150h%zu\"/>"
                  "<path class=\"bound\" d=\"M%zu 5v150\"/></svg>\n",
                  bound + pitch / 2 + 8, bound + pitch, bound);
}

void tw_draw_small_histogram(const tw_histogram *histogram, FILE *stream) {
    const size_t pitch = 10;
    const double base = 18;
    tw_put_markup(stream, "<svg width=\"%zu\" height=\"19\" role=\"img\"><title>",
                  TW_ERROR_BINS * pitch);
    for (size_t bin = 0; bin < TW_ERROR_BINS; bin++) {
        tw_put_markup(stream, bin + 1 < TW_ERROR_BINS ? "%zu " : "within; %zu beyond</title>",
                      histogram->cases[bin]);
    }
    for (size_t bin = 0; bin < TW_ERROR_BINS; bin++) {
        if (histogram->cases[bin] > 0) {
            draw_bar(bin, pitch, 1, base, bar_height(histogram, bin, base), stream);
        }
    }
    tw_put_markup(stream, "<path class=\"axis\" d=\"M0 18.5h%zu\"/></svg>", TW_ERROR_BINS * pitch);
}
