#include "timing.h"

#include "base/memory.h"

#include <stdlib.h>

static int compare(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share) {
    const double position = share * (double)(count - 1);
    const size_t below = (size_t)position;
    const size_t above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (position - (double)below) * (sorted[above] - sorted[below]);
}

tw_timing tw_summarize_times(const double *seconds, size_t count) {
    if (count == 0) {
        return (tw_timing){0};
    }
    double *sorted = tw_duplicate(seconds, count * sizeof *seconds);
    qsort(sorted, count, sizeof *sorted, compare);
    const tw_timing timing = {count, quantile(sorted, count, 0.5),
                              quantile(sorted, count, 0.75) - quantile(sorted, count, 0.25)};
    free(sorted);
    return timing;
}
