// A record is a plain struct with a schema: a table of its members, which serves to copy it, free
// it, join two of them, and write and read it as JSON. A record owns its strings and lists.
#pragma once

#include "list.h"

enum { TW_MOST_NUMBERS = 16 };

typedef struct tw_numbers {
    size_t items[TW_MOST_NUMBERS];
    size_t count;
} tw_numbers;

// Each with its C type, when it is empty, and what TW_JOINED does to it.
typedef enum tw_member_type {
    TW_MEMBER_COUNT,   // size_t; 0; summed
    TW_MEMBER_FLAG,    // bool; false; true if either is
    TW_MEMBER_REAL,    // double; NaN
    TW_MEMBER_STRING,  // const char *; null; the later one
    TW_MEMBER_STRINGS, // tw_strings; no items; those in either
    TW_MEMBER_NUMBERS, // tw_numbers; no items; summed item by item
    TW_MEMBER_RECORD,  // a struct; all its members empty; joined member by member
    TW_MEMBER_ROWS,    // a TW_LIST of records; no items; joined where their keys agree
} tw_member_type;

enum {
    // In JSON. With none of these, a member is always written, and must be there to be read.
    TW_REQUIRED = 0,
    TW_OPTIONAL = 1 << 0, // left out when empty
    TW_OR_NULL = 1 << 1,  // null when empty
    TW_ADDED = 1 << 2,    // always written, but need not be there to be read
    TW_WHOLE = 1 << 3,    // a real that is not negative, and is written as an integer
    // In joining. With none of these, the first record keeps its own value.
    TW_KEY = 1 << 4, // records with equal keys are about the same thing
    TW_JOINED = 1 << 5,
    TW_COMMON = 1 << 6,  // the strings that are in both
    TW_LARGEST = 1 << 7, // with TW_JOINED, the larger count in place of the sum
};

typedef struct tw_schema tw_schema;

typedef struct tw_member {
    const char *name;
    size_t offset;
    tw_member_type type;
    unsigned traits;
    const tw_schema *schema; // of a record, or of rows
    size_t flag;             // see TW_IF
    size_t length;           // if not 0, how many numbers there must be
} tw_member;

struct tw_schema {
    size_t size;
    const tw_member *members;                     // ended by one without a name
    int (*compare)(const void *a, const void *b); // orders rows; null leaves them as they came
};

#define TW_MEMBER_TYPE(value)                                                                      \
    _Generic((value), size_t                                                                       \
             : TW_MEMBER_COUNT, bool                                                               \
             : TW_MEMBER_FLAG, double                                                              \
             : TW_MEMBER_REAL, const char *                                                        \
             : TW_MEMBER_STRING, tw_strings                                                        \
             : TW_MEMBER_STRINGS, tw_numbers                                                       \
             : TW_MEMBER_NUMBERS)
#define TW_ENTRY(text, record, member, member_type, ...)                                           \
    {                                                                                              \
        .name = (text), .offset = offsetof(record, member), .type = (member_type),                 \
        .traits = __VA_ARGS__                                                                      \
    }

// The entries of a schema. After the member come its traits, then any further designators.
#define TW_MEMBER(record, member, ...) TW_NAMED(#member, record, member, __VA_ARGS__)
#define TW_NAMED(text, record, member, ...)                                                        \
    TW_ENTRY(text, record, member, TW_MEMBER_TYPE(((record *)0)->member), __VA_ARGS__)
#define TW_RECORD(record, member, of, ...)                                                         \
    TW_ENTRY(#member, record, member, TW_MEMBER_RECORD, __VA_ARGS__, .schema = &(of))
#define TW_ROWS(record, member, of, ...)                                                           \
    TW_ENTRY(#member, record, member, TW_MEMBER_ROWS, __VA_ARGS__, .schema = &(of))
// Whatever its value, the member is there if that bool is set, and otherwise empty and left out.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a designator
#define TW_IF(record, member) .flag = 1 + offsetof(record, member)

// Every reader of JSON holds numbers up to this exactly. Sums stop there.
#define TW_LARGEST_COUNT ((size_t)1 << 53)

// A deep copy on the heap; null for null. The original may borrow its strings and lists.
void *tw_record_copy(const tw_schema *schema, const void *record);
// Of a record on the heap, or null.
void tw_record_free(const tw_schema *schema, void *record);
// Also gives `into` the keys that it lacks.
void tw_record_join(const tw_schema *schema, void *into, const void *from);
// Sorts each list of rows whose schema has an order.
void tw_record_sort(const tw_schema *schema, void *record);

bool tw_member_is_empty(const tw_member *member, const void *record);
// Of rows, whose keys are strings or counts.
bool tw_same_keys(const tw_schema *schema, const void *a, const void *b);

// The first row with the same keys, or null.
void *tw_find_row(const tw_list *rows, const tw_schema *schema, const void *row);
// Joins a row to that one, or else adds a copy. Returns the list's row.
void *tw_join_row(tw_list *rows, const tw_schema *schema, const void *row);
// Adds a copy, and returns it.
void *tw_add_row(tw_list *rows, const tw_schema *schema, const void *row);
void tw_free_rows(tw_list *rows, const tw_schema *schema);

// In record_json.c.

// One object, with the members of `more` after those of the record, unless that is null.
void tw_write_record(const tw_schema *schema, const void *record, const tw_schema *more_schema,
                     const void *more, FILE *stream);
// A member's value on one line of ASCII, to be freed; null if it is left out.
char *tw_member_text(const tw_member *member, const void *record);
// Null if the stream does not hold JSON, and then `line` says where. Otherwise a record to be
// freed; unless `sound`, it stops at a member that is missing or malformed, which the error names.
// Members that the schema lacks are ignored.
void *tw_read_record(const tw_schema *schema, FILE *stream, bool *sound, int *line,
                     tw_error *error);
bool tw_is_utf8(const char *string);
