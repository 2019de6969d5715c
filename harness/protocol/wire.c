#include "wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the wire format is the host's");

// Two versions of two outputs of the largest size, and room to spare.
enum { MAX_FRAME = (1 << 30) + (1 << 29) };
enum { MAX_NAME = 64 };

typedef struct record_header {
    uint16_t tag, index;
    uint32_t length;
} record_header;

static size_t padded(size_t length) {
    return (length + 7) & ~(size_t)7;
}

uint8_t *tw_bytes_reserve(tw_bytes *bytes, size_t more) {
    if (bytes->data == NULL || bytes->length + more > bytes->capacity) {
        bytes->capacity = bytes->length + bytes->length / 2 + more + 4096;
        uint8_t *grown = realloc(bytes->data, bytes->capacity);
        if (grown == NULL) {
            fputs("twincheck: out of memory\n", stderr);
            _exit(2);
        }
        bytes->data = grown;
    }
    return bytes->data + bytes->length;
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

size_t tw_begin_frame(tw_bytes *out, tw_frame_kind kind) {
    const tw_frame_header header = {.magic = TW_FRAME_MAGIC, .kind = kind};
    memcpy(tw_bytes_reserve(out, sizeof header), &header, sizeof header);
    out->length += sizeof header;
    return out->length - sizeof header;
}

void tw_end_frame(tw_bytes *out, size_t position) {
    const uint32_t length = (uint32_t)(out->length - position - sizeof(tw_frame_header));
    memcpy(out->data + position + offsetof(tw_frame_header, length), &length, sizeof length);
}

void tw_put_record(tw_bytes *out, tw_tag tag, size_t index, const void *payload, size_t length) {
    const record_header header = {(uint16_t)tag, (uint16_t)index, (uint32_t)length};
    const size_t size = sizeof header + padded(length);
    uint8_t *record = tw_bytes_reserve(out, size);
    memset(record + size - 8, 0, 8);
    memcpy(record, &header, sizeof header);
    if (length > 0) {
        memcpy(record + sizeof header, payload, length);
    }
    out->length += size;
}

void tw_put_string(tw_bytes *out, tw_tag tag, const char *string) {
    tw_put_record(out, tag, 0, string, strlen(string) + 1);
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

void tw_put_fields(tw_bytes *out, tw_tag tag, const tw_field *fields, size_t count,
                   const void *object, const void *defaults) {
    for (size_t i = 0; i < count; i++) {
        const tw_field *field = &fields[i];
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
        header.length > MAX_FRAME || header.length != padded(header.length)) {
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

bool tw_take_record(tw_span *records, tw_record *record) {
    record_header header;
    if (records->length < sizeof header) {
        return false;
    }
    memcpy(&header, records->data, sizeof header);
    const size_t size = sizeof header + padded(header.length);
    if (size > records->length) {
        return false;
    }
    *record = (tw_record){header.tag, header.index, {records->data + sizeof header, header.length}};
    *records = (tw_span){records->data + size, records->length - size};
    return true;
}

static const char *string_in(tw_span span) {
    return memchr(span.data, '\0', span.length) != NULL ? (const char *)span.data : NULL;
}

const char *tw_record_string(const tw_record *record) {
    return string_in(record->payload);
}

bool tw_record_struct(const tw_record *record, void *object, size_t size) {
    if (record->payload.length < size) {
        return false;
    }
    memcpy(object, record->payload.data, size);
    return true;
}

static bool read_choice(const char *const *choices, tw_span span, tw_value *value) {
    const char *name = string_in(span);
    for (size_t i = 0; name != NULL && choices[i] != NULL; i++) {
        if (strcmp(choices[i], name) == 0) {
            *value = (tw_value){1, {(double)i}};
            return true;
        }
    }
    return false;
}

bool tw_record_field(const tw_record *record, const tw_field *fields, size_t count, void *object) {
    const char *name = tw_record_string(record);
    const tw_field *field = name != NULL ? tw_field_find(fields, count, name) : NULL;
    if (field == NULL) {
        return false;
    }
    const size_t skipped = strlen(name) + 1;
    const tw_span rest = {record->payload.data + skipped, record->payload.length - skipped};
    const char *const *choices = tw_field_choices(field);
    tw_value value = {.count = (uint32_t)(rest.length / sizeof(double))};
    if (choices != NULL ? !read_choice(choices, rest, &value) : value.count > TW_MAX_ITEMS) {
        return false;
    }
    if (choices == NULL) {
        memcpy(value.items, rest.data, value.count * sizeof(double));
    }
    // A size below its minimum still arrives, for validate to refuse.
    tw_field lenient = *field;
    lenient.min = field->min < 0 ? field->min : 0;
    if (!tw_field_accepts(&lenient, &value)) {
        return false;
    }
    tw_field_set(field, object, &value);
    return true;
}
