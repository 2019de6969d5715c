// Which instructions have run, over all the runners that a command starts.
#pragma once

#include "base/list.h"
#include "image.h"

#include <pthread.h>

// In an image's `first_cases`: a word has not run on this CPU; it ran before the present round of
// cases; or the first case of the round to run it has the index that is added to the last of these.
enum { TW_NOT_REACHED, TW_REACHED_BEFORE, TW_FIRST_CASE };

typedef struct tw_place {
    tw_image *image;
    size_t word;
} tw_place;

// A place that a case was the first to reach.
typedef struct tw_arrival {
    tw_place place;
    size_t index; // of the case, in its round
} tw_arrival;

typedef struct tw_coverage {
    pthread_mutex_t lock; // over the rest, and the images' marks
    TW_LIST(tw_image) images;
    tw_arrival *arrivals; // of this round, as yet without their cases
    size_t arrival_count;
} tw_coverage;

// Null if the tools for reading symbols are missing.
tw_coverage *tw_coverage_new(tw_error *error);
void tw_coverage_free(tw_coverage *coverage);

// Null unless the file holds aarch64 code.
tw_image *tw_coverage_image(tw_coverage *coverage, const char *path);
// `reached_by` is as in `first_cases`, where TW_REACHED_BEFORE stands for a runner's start.
void tw_coverage_add(tw_coverage *coverage, tw_place place, uint32_t reached_by);

// Ends a round. Gives what it reached outside libc and the runner library, by case, to be freed.
// That does not depend on how the cases were shared out, if each runner took its own in order.
bool tw_coverage_end_round(tw_coverage *coverage, tw_arrival **arrivals, size_t *count,
                           tw_error *error);
// For the next CPU: all code can be reached anew, though it stays marked as having run.
void tw_coverage_start_over(tw_coverage *coverage);
