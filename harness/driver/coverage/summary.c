#include "summary.h"

#include "base/memory.h"
#include "report/ranges.h"
#include "sources.h"

#include <stdlib.h>
#include <string.h>

// All the marks on the words from `begin` to `end`.
static unsigned marks_of(const tw_image *image, size_t begin, size_t end) {
    unsigned marks = 0;
    for (size_t word = begin; word < end; word++) {
        marks |= image->marks[word];
    }
    return marks;
}

static tw_function_row *new_row(const tw_image *image, const tw_function *function) {
    tw_function_row *row = tw_allocate(1, sizeof *row);
    row->name = tw_copy_text(function->name);
    const char *unit = image->symbols.units[function->unit];
    row->unit = function->global || unit[0] == '\0' ? NULL : tw_copy_text(unit);
    row->address = function->address;
    tw_range_writer missed = {0};
    for (size_t word = function->begin; word < function->end; word++) {
        if (!tw_is_instruction(image, word)) {
            continue;
        }
        row->instructions++;
        if ((image->marks[word] & TW_RAN) != 0) {
            row->ran++;
        } else {
            tw_ranges_add(&missed, word - function->begin);
        }
    }
    row->missed = tw_ranges_take(&missed);
    return row;
}

// FNV-1a, over words.
static void set_checksum(tw_object_row *object, const tw_image *image) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < image->function_count; i++) {
        for (size_t word = image->functions[i].begin; word < image->functions[i].end; word++) {
            hash = (hash ^ image->words[word]) * 0x100000001b3U;
        }
    }
    char text[17];
    snprintf(text, sizeof text, "%016llx", (unsigned long long)hash);
    object->checksum = tw_copy_text(text);
}

static bool add_object(tw_report *report, const tw_image *image, tw_error *error) {
    tw_object_row *object = tw_allocate(1, sizeof *object);
    object->name = tw_copy_text(strrchr(image->path, '/') + 1);
    set_checksum(object, image);
    const tw_function **listed = tw_allocate(image->function_count, sizeof(tw_function *));
    bool any_entered = false;
    for (size_t i = 0; i < image->function_count; i++) {
        const tw_function *function = &image->functions[i];
        const unsigned marks = marks_of(image, function->begin, function->end);
        const bool entered = (marks & TW_RAN_IN_CASE) != 0;
        if (!entered && (marks & TW_RAN) != 0) { // only `main` and constructors need it
            continue;
        }
        tw_function_row *row = new_row(image, function);
        object->function_count++;
        object->instructions += row->instructions;
        any_entered |= entered;
        // What a prebuilt library has besides is of no use to anyone, and can be very much.
        if (entered || !image->symbols.is_stripped) {
            listed[object->functions.count] = function;
            tw_list_add(&object->functions.any, row);
        } else {
            tw_record_free(&tw_function_schema, row);
        }
    }
    const bool ok =
        !any_entered || !image->symbols.may_have_lines ||
        tw_add_sources(image, listed, object->functions.items, object->functions.count, error);
    free((void *)listed);
    if (any_entered) {
        tw_list_add(&report->coverage.any, object);
    } else {
        tw_record_free(&tw_object_schema, object);
    }
    return ok;
}

bool tw_summarize_coverage(tw_coverage *coverage, tw_report *report, tw_error *error) {
    for (size_t i = 0; i < coverage->images.count; i++) {
        tw_image *image = coverage->images.items[i];
        if ((marks_of(image, 0, image->count) & TW_RAN_IN_CASE) == 0) {
            continue;
        }
        if (!tw_image_read(image, error) || !add_object(report, image, error)) {
            return false;
        }
        if (tw_image_is_program(image) && image->symbols.is_stripped) {
            tw_report_note(report, "coverage: the runner is stripped, so what it holds of libc and "
                                   "the runner library cannot be left out");
        }
    }
    return true;
}
