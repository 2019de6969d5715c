// Finds vector folders, and checks the SHA256SUMS files around them.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct tw_found {
    char *folder;
    char *damage;   // why its files cannot be trusted or read, or null
    bool bad_input; // the damage is not a checksum's verdict
    bool replaced;  // an output differs from its checksum: it is somebody's result to judge
} tw_found;

// Start from all zeros.
typedef struct tw_search {
    tw_found *found; // in order of name under each path
    size_t count, capacity;
} tw_search;

// Adds the vectors in or under `path`. Fails only if there is none, or no such folder. Whatever
// else is wrong becomes an item with damage.
bool tw_search_add(tw_search *search, const char *path, tw_error *error);
void tw_search_free(tw_search *search);
