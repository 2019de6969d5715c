// SHA256SUMS files, as sha256sum writes and checks them.
#pragma once

#include "base/error.h"

#define TW_SUMS_FILE "SHA256SUMS"

enum { TW_DIGEST_DIGITS = 64 };

typedef struct tw_digest {
    char hex[TW_DIGEST_DIGITS + 1]; // lower case
} tw_digest;

tw_digest tw_digest_string(const char *string);
bool tw_digest_file(const char *path, tw_digest *digest, tw_error *error);

// `name` is relative to the folder of the list.
typedef bool tw_sum_handler(void *context, const tw_digest *digest, const char *name,
                            tw_error *error);

bool tw_read_sums(const char *path, tw_sum_handler *handler, void *context, tw_error *error);
