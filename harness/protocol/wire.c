#include "wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the wire format is the host's");

// Two versions of two outputs of the largest size, and room to spare.
enum { MAX_FRAME = (1 << 30) + (1 << 29) };
enum { MAX_NAME = 64 };

void tw_bytes_grow(tw_bytes *bytes, size_t more) {
    bytes->capacity = bytes->length + bytes->length / 2 + more + 256;
    bytes->data = realloc(bytes->data, bytes->capacity);
    if (bytes->data == NULL) {
        fputs("twincheck: out of memory\n", stderr);
        _exit(2);
    }
}

void tw_bytes_drop_front(tw_bytes *bytes, size_t count) {
    if (count > 0) {
        bytes->length -= count;
        memmove(bytes->data, bytes->data + count, bytes->length);
    }
}

void tw_bytes_free(tw_bytes *bytes) {
    free(bytes->data);
    *bytes = (tw_bytes){0};
}

// The payload is the field's name, then the choice's name or the items as doubles.
static void put_field(tw_bytes *out, tw_tag tag, const tw_field *field, const tw_value *value) {
    char payload[MAX_NAME + sizeof value->items];
    char *end = stpcpy(payload, field->name) + 1;
    const char *const *choices = tw_field_choices(field);
    if (choices != NULL) {
        end = stpcpy(end, choices[(size_t)value->items[0]]) + 1;
    } else {
        end = mempcpy(end, value->items, value->count * sizeof *value->items);
    }
    tw_put_record(out, tag, 0, payload, (size_t)(end - payload));
}

// By its bytes, which settles most fields of a request far sooner than their values would.
static bool is_plainly_usual(const tw_field *field, const uint8_t *object,
                             const uint8_t *defaults) {
    static const uint8_t zeros[TW_MAX_ITEMS * sizeof(double)];
    return !field->required && !field->is_list &&
           memcmp(object + field->offset, defaults != NULL ? defaults + field->offset : zeros,
                  tw_field_capacity(field) * tw_item_size(field->kind)) == 0;
}

void tw_put_fields(tw_bytes *out, tw_tag tag, const tw_field *fields, size_t count,
                   const void *object, const void *defaults) {
    for (size_t i = 0; i < count; i++) {
        const tw_field *field = &fields[i];
        if (is_plainly_usual(field, object, defaults)) {
            continue;
        }
        const tw_value value = tw_field_get(field, object);
        const tw_value zeros = {.count = field->is_list ? 0 : value.count};
        const tw_value usual = defaults != NULL ? tw_field_get(field, defaults) : zeros;
        if (field->required || !tw_value_equal(&value, &usual)) {
            put_field(out, tag, field, &value);
        }
    }
}

tw_frame_state tw_take_frame(tw_span *in, tw_frame_kind kind, tw_span *records) {
    tw_frame_header header;
    if (in->length < sizeof header) {
        return TW_FRAME_PARTIAL;
    }
    memcpy(&header, in->data, sizeof header);
    if (memcmp(header.magic, TW_FRAME_MAGIC, sizeof header.magic) != 0 || header.kind != kind ||
        header.length > MAX_FRAME || header.length != tw_padded(header.length)) {
        return TW_FRAME_BAD;
    }
    const size_t size = sizeof header + header.length;
    if (in->length < size) {
        return TW_FRAME_PARTIAL;
    }
    *records = (tw_span){in->data + sizeof header, header.length};
    *in = (tw_span){in->data + size, in->length - size};
    return TW_FRAME_WHOLE;
}

// The length of the string that starts the span; the span's own if nothing ends it. Names are
// short, and loops like this one cost less under emulation than a call into libc.
static inline size_t string_length(tw_span span) {
    size_t length = 0;
    while (length < span.length && span.data[length] != '\0') {
        length++;
    }
    return length;
}

// Whether the span starts with `name` and its terminator.
static inline bool starts_with(tw_span span, const char *name) {
    size_t at = 0;
    while (at < span.length && name[at] != '\0' && span.data[at] == (uint8_t)name[at]) {
        at++;
    }
    return at < span.length && name[at] == '\0' && span.data[at] == '\0';
}

const char *tw_record_string(const tw_record *record) {
    const tw_span payload = record->payload;
    return string_length(payload) < payload.length ? (const char *)payload.data : NULL;
}

static bool read_choice(const char *const *choices, tw_span span, tw_value *value) {
    for (size_t i = 0; choices[i] != NULL; i++) {
        if (starts_with(span, choices[i])) {
            value->count = 1;
            value->items[0] = (double)i;
            return true;
        }
    }
    return false;
}

static bool read_numbers(const tw_field *field, tw_span span, tw_value *value) {
    if (span.length / sizeof(double) > TW_MAX_ITEMS) {
        return false;
    }
    value->count = (uint32_t)(span.length / sizeof(double));
    memcpy(value->items, span.data, value->count * sizeof(double));
    // A size below its minimum still arrives, for validate to refuse.
    tw_field lenient = *field;
    lenient.min = field->min < 0 ? field->min : 0;
    return tw_field_accepts(&lenient, value);
}

bool tw_record_field(const tw_record *record, const tw_field *fields, size_t count, void *object) {
    size_t index = 0;
    while (index < count && !starts_with(record->payload, fields[index].name)) {
        index++;
    }
    if (index == count) {
        return false;
    }
    const tw_field *field = &fields[index];
    const size_t skipped = string_length(record->payload) + 1;
    const tw_span rest = {record->payload.data + skipped, record->payload.length - skipped};
    const char *const *choices = tw_field_choices(field);
    tw_value value;
    if (!(choices != NULL ? read_choice(choices, rest, &value)
                          : read_numbers(field, rest, &value))) {
        return false;
    }
    tw_field_set(field, object, &value);
    return true;
}
