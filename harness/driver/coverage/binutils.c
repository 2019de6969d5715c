#include "binutils.h"

#include "base/interrupt.h"
#include "base/tool.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 8 };

static char *find(const char *name, tw_error *error) {
    char cross[64];
    snprintf(cross, sizeof cross, "aarch64-linux-gnu-%s", name);
    char *path = tw_find_tool(cross);
    path = path != NULL ? path : tw_find_tool(name);
    if (path == NULL) {
        tw_error_set(error, "coverage needs %s or %s: install binutils-aarch64-linux-gnu", cross,
                     name);
    }
    return path;
}

bool tw_require_binutils(tw_error *error) {
    char *readelf = find("readelf", error);
    char *addr2line = find("addr2line", error);
    const bool found = readelf != NULL && addr2line != NULL;
    free(readelf);
    free(addr2line);
    return found;
}

bool tw_run_binutil(const char *name, const char *const *options, const char *path,
                    const char *input, tw_text *output, tw_error *error) {
    char *program = find(name, error);
    if (program == NULL) {
        return false;
    }
    const char *arguments[MOST_OPTIONS + 3] = {program};
    size_t count = 1;
    while (*options != NULL && count <= MOST_OPTIONS) {
        arguments[count++] = *options++;
    }
    arguments[count] = path;
    tw_text errors = {0};
    const int status = tw_run_tool(
        &(tw_tool){.arguments = arguments, .input = input, .output = output, .errors = &errors});
    const char *said = tw_text_string(&errors);
    if (status != 0 && tw_interrupted()) {
        tw_error_set(error, "interrupted");
    } else if (status != 0) {
        tw_error_set(error, "%s failed on %s: %.*s", program, path, (int)strcspn(said, "\n"), said);
    }
    tw_text_free(&errors);
    free(program);
    return status == 0;
}
