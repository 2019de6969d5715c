#include "files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

tw_path tw_join(const char *folder, const char *name) {
    const size_t length = strlen(folder);
    const char *separator = length > 0 && folder[length - 1] != '/' ? "/" : "";
    tw_path path;
    if (snprintf(path.text, sizeof path.text, "%s%s%s", folder, separator, name) < 0) {
        path.text[0] = '\0';
    }
    return path;
}

bool tw_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool tw_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool tw_make_folders(const char *path, tw_error *error) {
    tw_path prefix = tw_join(path, "");
    for (char *slash = prefix.text; *slash != '\0' && (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        if (!tw_is_folder(prefix.text) && mkdir(prefix.text, 0777) != 0) {
            errno = errno == EEXIST ? ENOTDIR : errno;
            return tw_fail_errno(error, prefix.text);
        }
        *slash = '/';
    }
    return true;
}

FILE *tw_open_regular(const char *path, tw_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        tw_error_set(error, "%s: not a regular file", path);
        return NULL;
    }
    FILE *stream = fopen(path, "rbe");
    if (stream == NULL) {
        tw_fail_errno(error, path);
    }
    return stream;
}

bool tw_fail_errno(tw_error *error, const char *path) {
    return TW_FAIL(error, "%s: %s", path, strerror(errno));
}
