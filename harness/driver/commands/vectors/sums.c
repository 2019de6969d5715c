#include "sums.h"

#include "base/lines.h"
#include "files.h"

#include <ctype.h>
#include <sha2.h>
#include <string.h>

tw_digest tw_digest_string(const char *string) {
    tw_digest digest;
    SHA256Data((const uint8_t *)string, strlen(string), digest.hex);
    return digest;
}

bool tw_digest_file(const char *path, tw_digest *digest, tw_error *error) {
    FILE *stream = tw_open_regular(path, error);
    if (stream == NULL) {
        return false;
    }
    SHA2_CTX context;
    SHA256Init(&context);
    uint8_t block[BUFSIZ];
    for (size_t size = 0; (size = fread(block, 1, sizeof block, stream)) > 0;) {
        SHA256Update(&context, block, size);
    }
    SHA256End(&context, digest->hex);
    const bool ok = !ferror(stream) || tw_fail_errno(error, path);
    fclose(stream);
    return ok;
}

typedef struct listener {
    tw_sum_handler *handler;
    void *context;
} listener;

static bool read_sum(void *context, const char *line, size_t number, tw_error *error) {
    (void)number;
    if (strspn(line, "0123456789abcdefABCDEF") != TW_DIGEST_DIGITS ||
        line[TW_DIGEST_DIGITS] != ' ') {
        return TW_FAIL(error, "expected 64 hex digits, two spaces and a file's name");
    }
    tw_digest digest = {{0}};
    for (size_t i = 0; i < TW_DIGEST_DIGITS; i++) {
        digest.hex[i] = (char)tolower(line[i]);
    }
    const char *name = line + TW_DIGEST_DIGITS + 1;
    name += name[0] == ' ' || name[0] == '*'; // text or binary mode
    name += strncmp(name, "./", 2) == 0 ? 2 : 0;
    const listener *to = context;
    return to->handler(to->context, &digest, name, error);
}

bool tw_read_sums(const char *path, tw_sum_handler *handler, void *context, tw_error *error) {
    FILE *stream = tw_open_regular(path, error);
    if (stream == NULL) {
        return false;
    }
    listener to = {handler, context};
    const bool ok = tw_read_stream_lines(stream, path, read_sum, &to, error);
    fclose(stream);
    return ok;
}
