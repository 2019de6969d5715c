// The byte format between driver and runner: frames that hold tagged records. Little-endian, and
// padded so that every payload is 8-byte aligned. See docs/architecture.md.
//
// The small steps are inline: under emulation a call costs more than any of them.
#pragma once

#include <string.h>
#include <twincheck/field.h>

// Raised only for a change that records cannot express. A driver speaks every earlier version.
enum { TW_PROTOCOL_VERSION = 1 };

// The line ending and the high byte are there to be damaged by a link that is not 8-bit clean.
#define TW_FRAME_MAGIC "\x89TWCK\r\n\x1a"

typedef enum tw_frame_kind { TW_FRAME_HELLO = 1, TW_FRAME_REQUEST, TW_FRAME_RESULT } tw_frame_kind;

typedef struct tw_frame_header {
    char magic[8];
    uint32_t kind;
    uint32_t length; // of the records that follow
} tw_frame_header;

// Never renumber a tag. A runner declines a request with a tag that it does not know; a driver
// skips such tags in what a runner sends.
typedef enum tw_tag {
    TW_TAG_VERSION = 1,
    TW_TAG_FEATURES = 2,
    TW_TAG_COMPILER = 3,
    TW_TAG_KERNEL = 4,
    TW_TAG_OP = 5,
    TW_TAG_WHERE = 6,
    TW_TAG_CONTRACT = 7,
    TW_TAG_KERNELS = 8,
    TW_TAG_ACTION = 9,
    TW_TAG_PARAMETER = 10,
    TW_TAG_TENSOR = 11,
    TW_TAG_CHANNEL_SCALES = 12,
    TW_TAG_DATA = 13,
    TW_TAG_PLACEMENT = 14,
    TW_TAG_SLACK = 15,
    TW_TAG_OUTCOME = 16,
    TW_TAG_KIND = 17,
    TW_TAG_DETAIL = 18,
    TW_TAG_TRAITS = 19,
    TW_TAG_PROBE = 20,
    TW_TAG_TIMES = 21,
    TW_TAG_FURTHER_KIND = 22,
    TW_TAG_FURTHER_DETAIL = 23,
    TW_TAG_OP_PART = 24,
    TW_TAG_OTHER_RULES = 25,
    TW_TAG_ALSO = 26,
    TW_TAG_FAR_GAPS = 27,
    TW_TAG_VECTORS = 28,
    TW_TAG_YIELDS = 29,
    TW_TAG_MEMORY = 30,
    TW_TAG_STACK = 31,
    TW_TAG_TARGET = 32,
} tw_tag;

// Bytes that grow. All zeros is empty. Running out of memory ends the process with status 2.
typedef struct tw_bytes {
    uint8_t *data;
    size_t length, capacity;
} tw_bytes;

void tw_bytes_grow(tw_bytes *bytes, size_t more);

// Makes room for `more` bytes past the length, and returns where they start.
static inline uint8_t *tw_bytes_reserve(tw_bytes *bytes, size_t more) {
    if (bytes->data == NULL || bytes->length + more > bytes->capacity) {
        tw_bytes_grow(bytes, more);
    }
    return bytes->data + bytes->length;
}

void tw_bytes_drop_front(tw_bytes *bytes, size_t count);
void tw_bytes_free(tw_bytes *bytes);

typedef struct tw_record_header {
    uint16_t tag, index;
    uint32_t length;
} tw_record_header;

static inline size_t tw_padded(size_t length) {
    return (length + 7) & ~(size_t)7;
}

// Returns the frame's position, for tw_end_frame.
static inline size_t tw_begin_frame(tw_bytes *out, tw_frame_kind kind) {
    const tw_frame_header header = {.magic = TW_FRAME_MAGIC, .kind = kind};
    memcpy(tw_bytes_reserve(out, sizeof header), &header, sizeof header);
    out->length += sizeof header;
    return out->length - sizeof header;
}

static inline void tw_end_frame(tw_bytes *out, size_t position) {
    const uint32_t length = (uint32_t)(out->length - position - sizeof(tw_frame_header));
    memcpy(out->data + position + offsetof(tw_frame_header, length), &length, sizeof length);
}

// `index` tells records of one tag apart, such as the slot of a tensor.
static inline void tw_put_record(tw_bytes *out, tw_tag tag, size_t index, const void *payload,
                                 size_t length) {
    const tw_record_header header = {(uint16_t)tag, (uint16_t)index, (uint32_t)length};
    const size_t size = sizeof header + tw_padded(length);
    uint8_t *record = tw_bytes_reserve(out, size);
    memset(record + size - 8, 0, 8);
    memcpy(record, &header, sizeof header);
    if (length > 0) {
        memcpy(record + sizeof header, payload, length);
    }
    out->length += size;
}

static inline void tw_put_string(tw_bytes *out, tw_tag tag, const char *string) {
    tw_put_record(out, tag, 0, string, strlen(string) + 1);
}

// One record for each field that is required or differs from `defaults`; null means all zeros.
// Fields and choices travel by name.
void tw_put_fields(tw_bytes *out, tw_tag tag, const tw_field *fields, size_t count,
                   const void *object, const void *defaults);

typedef struct tw_span {
    const uint8_t *data;
    size_t length;
} tw_span;

typedef enum tw_frame_state { TW_FRAME_WHOLE, TW_FRAME_PARTIAL, TW_FRAME_BAD } tw_frame_state;

// Takes a whole frame off the front of `in`, which must be 8-byte aligned.
tw_frame_state tw_take_frame(tw_span *in, tw_frame_kind kind, tw_span *records);

typedef struct tw_record {
    uint16_t tag; // not a tw_tag, which may be too narrow for one of a later release
    size_t index;
    tw_span payload;
} tw_record;

// False at the end, which was reached cleanly if records->length is 0.
static inline bool tw_take_record(tw_span *records, tw_record *record) {
    tw_record_header header;
    if (records->length < sizeof header) {
        return false;
    }
    memcpy(&header, records->data, sizeof header);
    const size_t size = sizeof header + tw_padded(header.length);
    if (header.length > records->length || size > records->length) { // the size may have wrapped
        return false;
    }
    *record = (tw_record){header.tag, header.index, {records->data + sizeof header, header.length}};
    *records = (tw_span){records->data + size, records->length - size};
    return true;
}

// Null unless the payload holds a string.
const char *tw_record_string(const tw_record *record);
// Copies a struct. A longer payload is a later version of it; a shorter one is an error.
static inline bool tw_record_struct(const tw_record *record, void *object, size_t size) {
    if (record->payload.length < size) {
        return false;
    }
    memcpy(object, record->payload.data, size);
    return true;
}

// Sets the field that the record names. False if the name or the value is unknown.
bool tw_record_field(const tw_record *record, const tw_field *fields, size_t count, void *object);
