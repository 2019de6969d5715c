// A file that holds code: the runner, or a shared library. A place in it is a count of 4-byte
// words.
#pragma once

#include "listing.h"
#include "symbols.h"

// What is known of each word.
enum {
    TW_RAN = 1 << 0,
    TW_RAN_IN_CASE = 1 << 1, // and not only while the runner started
    TW_IS_DATA = 1 << 2,
};

typedef struct tw_function {
    const char *name; // null if it has none
    uint64_t address;
    size_t begin, end;
    size_t unit;
    bool global;
} tw_function;

typedef struct tw_image {
    char *path;
    const uint32_t *words;
    size_t count;
    uint8_t *marks;
    uint32_t *first_cases; // see tw_coverage

    // From tw_image_read on.
    bool is_read;
    tw_symbols symbols;
    tw_function *functions; // in order, without those of libc and the runner library
    size_t function_count;
} tw_image;

// Null unless the file is an aarch64 program or library.
tw_image *tw_image_open(const char *path);
void tw_image_close(tw_image *image);
// Finds the functions, unless that has been done.
bool tw_image_read(tw_image *image, tw_error *error);

// Null if none holds that word.
const tw_function *tw_function_at(const tw_image *image, size_t word);
// Data and padding are not.
bool tw_is_instruction(const tw_image *image, size_t word);
// Where a program must be loaded; 0 if it may lie anywhere.
uint64_t tw_image_fixed_address(const tw_image *image);
// And not a library. It must have been read.
bool tw_image_is_program(const tw_image *image);

// In scaffolding.c. Removes the functions of libc, the compiler's library and the runner library.
void tw_drop_scaffolding(tw_image *image);
