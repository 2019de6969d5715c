#include "coverage.h"

#include "base/memory.h"
#include "binutils.h"

#include <stdlib.h>
#include <string.h>

tw_coverage *tw_coverage_new(tw_error *error) {
    if (!tw_require_binutils(error)) {
        return NULL;
    }
    tw_coverage *coverage = tw_allocate(1, sizeof *coverage);
    pthread_mutex_init(&coverage->lock, NULL);
    return coverage;
}

void tw_coverage_free(tw_coverage *coverage) {
    if (coverage == NULL) {
        return;
    }
    for (size_t i = 0; i < coverage->images.count; i++) {
        tw_image_close(coverage->images.items[i]);
    }
    free((void *)coverage->images.items);
    free(coverage->arrivals);
    pthread_mutex_destroy(&coverage->lock);
    free(coverage);
}

tw_image *tw_coverage_image(tw_coverage *coverage, const char *path) {
    pthread_mutex_lock(&coverage->lock);
    tw_image *found = NULL;
    for (size_t i = 0; found == NULL && i < coverage->images.count; i++) {
        tw_image *image = coverage->images.items[i];
        found = strcmp(image->path, path) == 0 ? image : NULL;
    }
    if (found == NULL && (found = tw_image_open(path)) != NULL) {
        tw_list_add(&coverage->images.any, found);
    }
    pthread_mutex_unlock(&coverage->lock);
    return found;
}

void tw_coverage_add(tw_coverage *coverage, tw_place place, uint32_t reached_by) {
    pthread_mutex_lock(&coverage->lock);
    uint32_t *first = &place.image->first_cases[place.word];
    if (*first == TW_NOT_REACHED && reached_by >= TW_FIRST_CASE) {
        place.image->marks[place.word] |= TW_RAN_IN_CASE;
        coverage->arrivals =
            tw_make_room(coverage->arrivals, coverage->arrival_count, sizeof(tw_arrival));
        coverage->arrivals[coverage->arrival_count++] = (tw_arrival){.place = place};
    }
    place.image->marks[place.word] |= TW_RAN;
    *first = *first == TW_NOT_REACHED || reached_by < *first ? reached_by : *first;
    pthread_mutex_unlock(&coverage->lock);
}

static int compare_arrivals(const void *first, const void *second) {
    const tw_arrival *a = first;
    const tw_arrival *b = second;
    if (a->index != b->index) {
        return a->index < b->index ? -1 : 1;
    }
    if (a->place.image != b->place.image) {
        return strcmp(a->place.image->path, b->place.image->path);
    }
    return (a->place.word > b->place.word) - (a->place.word < b->place.word);
}

bool tw_coverage_end_round(tw_coverage *coverage, tw_arrival **arrivals, size_t *count,
                           tw_error *error) {
    pthread_mutex_lock(&coverage->lock);
    bool ok = true;
    *arrivals = coverage->arrivals;
    *count = 0;
    for (size_t i = 0; ok && i < coverage->arrival_count; i++) {
        const tw_place place = coverage->arrivals[i].place;
        uint32_t *first = &place.image->first_cases[place.word];
        ok = tw_image_read(place.image, error);
        if (*first >= TW_FIRST_CASE && tw_function_at(place.image, place.word) != NULL &&
            tw_is_instruction(place.image, place.word)) {
            (*arrivals)[(*count)++] = (tw_arrival){place, *first - TW_FIRST_CASE};
        }
        *first = TW_REACHED_BEFORE;
    }
    coverage->arrivals = NULL;
    coverage->arrival_count = 0;
    pthread_mutex_unlock(&coverage->lock);
    if (*count > 0) {
        qsort(*arrivals, *count, sizeof **arrivals, compare_arrivals);
    }
    return ok;
}

void tw_coverage_start_over(tw_coverage *coverage) {
    for (size_t i = 0; i < coverage->images.count; i++) {
        tw_image *image = coverage->images.items[i];
        free(image->first_cases);
        image->first_cases = tw_allocate(image->count, sizeof *image->first_cases);
    }
    coverage->arrival_count = 0;
}
