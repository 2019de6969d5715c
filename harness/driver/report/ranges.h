// Sets of whole numbers as text, in rising order: "3-7,12".
#pragma once

#include "base/text.h"

// A greater number ends the text, as does anything else that does not belong in it.
enum { TW_RANGE_LIMIT = 1 << 24 };

typedef struct tw_range {
    size_t first, last;
} tw_range;

// Moves `*rest` past a range. False if there is none.
bool tw_next_range(const char **rest, tw_range *range);
size_t tw_ranges_count(const char *ranges);
bool tw_ranges_have(const char *ranges, size_t number);
// The numbers that are in both, to be freed.
char *tw_ranges_common(const char *a, const char *b);

// All zeros is the empty set.
typedef struct tw_range_writer {
    tw_text text;
    tw_range last; // not in the text yet
    bool has_last;
} tw_range_writer;

// The number must be above those so far.
void tw_ranges_add(tw_range_writer *writer, size_t number);
// The text, to be freed. Leaves the writer empty.
char *tw_ranges_take(tw_range_writer *writer);
