#include "output_file.h"

#include "memory.h"
#include "text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

bool tw_output_is_stream(const char *path) {
    struct stat status;
    const char *rest = path;
    return strcmp(path, "-") == 0 || tw_skip_prefix(&rest, "/dev/std") ||
           tw_skip_prefix(&rest, "/dev/fd/") || tw_skip_prefix(&rest, "/proc/self/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool tw_output_replaces_data(const char *path) {
    struct stat status;
    return !tw_output_is_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size > 0;
}

// Unlike realpath, it also follows a link to a file that is yet to be made.
static char *follow_links(const char *path) {
    char *target = tw_duplicate_string(path);
    char link[PATH_MAX];
    ssize_t length = 0;
    for (int i = 0; i < MOST_LINKS && (length = readlink(target, link, sizeof link)) > 0; i++) {
        tw_text next = {0};
        tw_text_add(&next, "%.*s%.*s", link[0] == '/' ? 0 : (int)(basename(target) - target),
                    target, (int)length, link);
        free(target);
        target = tw_text_take(&next);
    }
    return target;
}

tw_file_identity tw_identify_file(const char *path, int dash) {
    tw_file_identity file = {0};
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(dash, &status) : stat(path, &status)) == 0) {
        return (tw_file_identity){status.st_dev, status.st_ino, status.st_mode & S_IFMT, ""};
    }
    char *target = follow_links(path);
    char *name = basename(target);
    snprintf(file.name, sizeof file.name, "%s", name);
    *name = '\0';
    if (stat(name == target ? "." : target, &status) == 0) {
        file.device = status.st_dev;
        file.inode = status.st_ino;
    }
    free(target);
    return file;
}

bool tw_same_file(const tw_file_identity *a, const tw_file_identity *b) {
    return a->inode != 0 && a->inode == b->inode && a->device == b->device &&
           strcmp(a->name, b->name) == 0;
}

static void release(tw_output_file *file) {
    free(file->target);
    free(file->partial);
}

bool tw_output_open(tw_output_file *file, const char *path, tw_error *error) {
    *file = (tw_output_file){.path = path};
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    const bool is_new = !exists && errno == ENOENT;
    if (strcmp(path, "-") == 0) {
        file->stream = stdout;
    } else if (exists && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
    } else if (tw_output_is_stream(path)) {
        file->stream = fopen(path, "ae");
    } else if (exists || is_new) {
        file->target = follow_links(path);
        tw_text partial = {0};
        tw_text_add(&partial, "%s.partial%ld", file->target, (long)getpid());
        file->partial = tw_text_take(&partial);
        file->stream = fopen(file->partial, "wxe");
        if (file->stream != NULL && exists) {
            fchmod(fileno(file->stream), status.st_mode & ACCESSPERMS);
        }
    }
    if (file->stream == NULL) {
        tw_error_set(error, "cannot write %s: %s", path, strerror(errno));
        release(file);
    }
    return file->stream != NULL;
}

bool tw_flush(FILE *stream) {
    errno = EIO; // the cause of an earlier failure is lost
    const bool ok = fflush(stream) == 0 && !ferror(stream);
    clearerr(stream);
    return ok;
}

bool tw_output_commit(tw_output_file *file, tw_error *error) {
    bool ok = tw_flush(file->stream);
    ok = (file->stream == stdout || fclose(file->stream) == 0) && ok;
    ok = ok && (file->partial == NULL || rename(file->partial, file->target) == 0);
    if (!ok) {
        tw_error_set(error, "cannot write %s: %s", file->path, strerror(errno));
        if (file->partial != NULL) {
            unlink(file->partial);
        }
    }
    release(file);
    return ok;
}

bool tw_output_probe(const char *path, tw_error *error) {
    tw_output_file file;
    if (tw_output_is_stream(path)) {
        return true;
    }
    if (!tw_output_open(&file, path, error)) {
        return false;
    }
    fclose(file.stream);
    if (file.partial != NULL) {
        unlink(file.partial);
    }
    release(&file);
    return true;
}
