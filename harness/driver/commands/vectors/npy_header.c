#include "npy_header.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void skip_space(const char **at) {
    *at += strspn(*at, " \t\r\n");
}

static bool take(const char **at, const char *token) {
    skip_space(at);
    return tw_skip_prefix(at, token);
}

static bool take_string(const char **at, char *string, size_t capacity) {
    if (!take(at, "'") && !take(at, "\"")) {
        return false;
    }
    const char *end = strchr(*at, (*at)[-1]);
    if (end == NULL || (size_t)(end - *at) >= capacity) {
        return false;
    }
    memcpy(string, *at, (size_t)(end - *at));
    string[end - *at] = '\0';
    *at = end + 1;
    return true;
}

static bool take_size(const char **at, size_t *size) {
    skip_space(at);
    if (**at < '0' || **at > '9') {
        return false;
    }
    char *end = NULL;
    errno = 0;
    *size = strtoull(*at, &end, 10);
    *at = end;
    take(at, "L"); // Python 2
    return errno == 0;
}

static bool take_shape(const char **at, tw_npy_header *header) {
    if (!take(at, "(")) {
        return false;
    }
    for (header->rank = 0; !take(at, ")"); header->rank++) {
        if (header->rank == TW_NPY_MAX_RANK || !take_size(at, &header->shape[header->rank])) {
            return false;
        }
        if (!take(at, ",") && **at != ')') {
            return false;
        }
    }
    return true;
}

enum { HAS_DESCR = 1, HAS_ORDER = 2, HAS_SHAPE = 4, HAS_ALL = 7 };

// Returns the entry's HAS_ bit, or 0 if it is malformed.
static unsigned take_entry(const char **at, tw_npy_header *header) {
    char key[sizeof "fortran_order"];
    if (!take_string(at, key, sizeof key) || !take(at, ":")) {
        return 0;
    }
    if (strcmp(key, "descr") == 0) {
        return take_string(at, header->descr, sizeof header->descr) ? HAS_DESCR : 0;
    }
    if (strcmp(key, "fortran_order") == 0) {
        header->fortran_order = take(at, "True");
        return header->fortran_order || take(at, "False") ? HAS_ORDER : 0;
    }
    return strcmp(key, "shape") == 0 && take_shape(at, header) ? HAS_SHAPE : 0;
}

bool tw_npy_parse_header(const char *text, tw_npy_header *header, tw_error *error) {
    const char *at = text;
    unsigned seen = 0;
    bool ok = take(&at, "{");
    while (ok && !take(&at, "}")) {
        const unsigned entry = take_entry(&at, header);
        seen |= entry;
        ok = entry != 0 && (take(&at, ",") || *at == '}');
    }
    if (!ok && strncmp(at, "[(", 2) == 0) {
        return TW_FAIL(error, "found a structured array");
    }
    if (!ok || seen != HAS_ALL) {
        return TW_FAIL(error, "found a header that is not a dictionary of descr, fortran_order "
                              "and shape");
    }
    return true;
}

void tw_npy_add_shape(tw_text *text, size_t rank, const size_t *shape) {
    tw_text_add(text, "(");
    for (size_t axis = 0; axis < rank; axis++) {
        tw_text_add(text, "%s%zu", axis > 0 ? ", " : "", shape[axis]);
    }
    tw_text_add(text, "%s)", rank == 1 ? "," : "");
}
