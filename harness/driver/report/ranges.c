#include "ranges.h"

#include "base/memory.h"
#include "base/smaller.h"

#include <stdlib.h>

bool tw_next_range(const char **rest, tw_range *range) {
    char *end = NULL;
    range->first = range->last = strtoul(*rest, &end, 10);
    if (end == *rest) {
        return false;
    }
    if (*end == '-') {
        range->last = strtoul(end + 1, &end, 10);
    }
    *rest = end + (*end == ',');
    return range->first <= range->last && range->last <= TW_RANGE_LIMIT;
}

size_t tw_ranges_count(const char *ranges) {
    size_t count = 0;
    for (tw_range range; tw_next_range(&ranges, &range);) {
        count += range.last - range.first + 1;
    }
    return count;
}

bool tw_ranges_have(const char *ranges, size_t number) {
    for (tw_range range; tw_next_range(&ranges, &range) && range.first <= number;) {
        if (number <= range.last) {
            return true;
        }
    }
    return false;
}

static void write_last(tw_range_writer *writer) {
    if (writer->has_last) {
        tw_text_separate(&writer->text, ",");
        tw_text_add(&writer->text, "%zu", writer->last.first);
    }
    if (writer->has_last && writer->last.last > writer->last.first) {
        tw_text_add(&writer->text, "-%zu", writer->last.last);
    }
}

static void add_range(tw_range_writer *writer, tw_range range) {
    if (writer->has_last && range.first == writer->last.last + 1) {
        range.first = writer->last.first;
    } else {
        write_last(writer);
    }
    writer->last = range;
    writer->has_last = true;
}

void tw_ranges_add(tw_range_writer *writer, size_t number) {
    add_range(writer, (tw_range){number, number});
}

char *tw_ranges_take(tw_range_writer *writer) {
    write_last(writer);
    char *text = tw_duplicate_string(tw_text_string(&writer->text));
    tw_text_free(&writer->text);
    *writer = (tw_range_writer){0};
    return text;
}

char *tw_ranges_common(const char *a, const char *b) {
    tw_range_writer common = {0};
    tw_range in_a;
    tw_range in_b;
    for (bool more = tw_next_range(&a, &in_a) && tw_next_range(&b, &in_b); more;) {
        const tw_range both = {in_a.first > in_b.first ? in_a.first : in_b.first,
                               tw_smaller(in_a.last, in_b.last)};
        if (both.first <= both.last) {
            add_range(&common, both);
        }
        more = in_a.last < in_b.last ? tw_next_range(&a, &in_a) : tw_next_range(&b, &in_b);
    }
    return tw_ranges_take(&common);
}
