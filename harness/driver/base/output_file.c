#include "output_file.h"

#include "memory.h"
#include "text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_special(const char *path) {
    struct stat status;
    return (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) ||
           strncmp(path, "/dev/std", strlen("/dev/std")) == 0;
}

static void release(tw_output_file *file) {
    free(file->target);
    free(file->partial);
}

bool tw_output_open(tw_output_file *file, const char *path, tw_error *error) {
    *file = (tw_output_file){.path = path};
    struct stat status;
    if (strcmp(path, "-") == 0) {
        file->stream = stdout;
    } else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
    } else if (is_special(path)) {
        file->stream = fopen(path, "ae");
    } else {
        file->target = realpath(path, NULL);
        file->target = file->target != NULL ? file->target : tw_duplicate_string(path);
        tw_text partial = {0};
        tw_text_add(&partial, "%s.partial%ld", file->target, (long)getpid());
        file->partial = tw_text_take(&partial);
        file->stream = fopen(file->partial, "wxe");
    }
    if (file->stream == NULL) {
        tw_error_set(error, "cannot write %s: %s", path, strerror(errno));
        release(file);
    }
    return file->stream != NULL;
}

bool tw_output_commit(tw_output_file *file, tw_error *error) {
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream);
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
    if (strcmp(path, "-") == 0 || is_special(path)) {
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
