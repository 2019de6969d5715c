#include "set.h"

#include "base/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Inside the staging folder.
#define NEW_ENTRY "entry"
#define NEW_SUMS "sums"
#define DONE_FOLDER "done" // an empty file per entry

static bool may_write(const tw_set *set, const char *name, tw_error *error) {
    const tw_path path = tw_join(set->folder, name);
    return set->force || !tw_exists(path.text) ||
           TW_FAIL(error, "%s exists; --force adds to a set and replaces vectors of the same name",
                   path.text);
}

bool tw_set_is_unfinished(const char *folder) {
    return tw_exists(tw_join(folder, TW_UNFINISHED_FILE).text) ||
           tw_exists(tw_join(folder, TW_STAGING_FOLDER).text);
}

static bool mark_unfinished(const tw_set *set, tw_error *error) {
    const tw_path path = tw_join(set->folder, TW_UNFINISHED_FILE);
    if (tw_exists(path.text)) {
        return true;
    }
    FILE *stream = fopen(path.text, "wxe");
    if (stream == NULL) {
        return tw_fail_errno(error, path.text);
    }
    fputs("twincheck golden has not finished this set. Run it again with --force.\n", stream);
    return fclose(stream) == 0 || tw_fail_errno(error, path.text);
}

bool tw_set_open(tw_set *set, const char *folder, bool force, tw_error *error) {
    *set = (tw_set){.folder = folder, .force = force, .lock = -1};
    if (!tw_make_folders(folder, error)) {
        return false;
    }
    set->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (set->lock < 0) {
        return tw_fail_errno(error, folder);
    }
    // Some network file systems have no locks; that is no reason to refuse.
    if (flock(set->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return TW_FAIL(error, "%s: another process is writing vectors there", folder);
    }
    set->is_unfinished = set->was_unfinished = tw_set_is_unfinished(folder);
    if (set->was_unfinished && !force) {
        return TW_FAIL(error, "%s holds an unfinished set; --force writes there again", folder);
    }
    if (!may_write(set, TW_SUMS_FILE, error)) {
        return false;
    }
    set->staging = tw_join(folder, TW_STAGING_FOLDER);
    if (!mark_unfinished(set, error)) {
        return false;
    }
    tw_remove_folder(set->staging.text); // of a run that was killed
    if (!tw_make_folders(tw_join(set->staging.text, DONE_FOLDER).text, error)) {
        return false;
    }
    set->sums = fopen(tw_join(set->staging.text, NEW_SUMS).text, "wbe");
    return set->sums != NULL || tw_fail_errno(error, folder);
}

static tw_path done_marker(const tw_set *set, const char *entry) {
    return tw_join(tw_join(set->staging.text, DONE_FOLDER).text, entry);
}

bool tw_set_has(const tw_set *set, const char *entry) {
    return tw_exists(done_marker(set, entry).text);
}

bool tw_set_begin(tw_set *set, const char *entry, tw_error *error) {
    set->entry = tw_join("", entry);
    tw_text_clear(&set->files);
    return may_write(set, entry, error);
}

// Errors name the file by `shown`, its final path.
static bool write_file(const char *path, const char *shown, tw_file_writer *writer,
                       const void *context, tw_error *error) {
    FILE *stream = fopen(path, "wbxe");
    if (stream == NULL) {
        return tw_fail_errno(error, shown);
    }
    const bool written = writer(stream, context, error);
    const bool intact = !ferror(stream);
    return (fclose(stream) == 0 && intact) || !written ? written : tw_fail_errno(error, shown);
}

bool tw_set_add(tw_set *set, const char *name, tw_file_writer *writer, const void *context,
                tw_error *error) {
    tw_path staged = tw_join(set->staging.text, NEW_ENTRY);
    tw_path listed = set->entry;
    if (name != NULL) {
        if (set->files.length == 0 && mkdir(staged.text, 0777) != 0) {
            return tw_fail_errno(error, tw_join(set->folder, set->entry.text).text);
        }
        tw_text_add_bytes(&set->files, name, strlen(name) + 1);
        staged = tw_join(staged.text, name);
        listed = tw_join(listed.text, name);
    }
    tw_digest digest;
    if (!write_file(staged.text, tw_join(set->folder, listed.text).text, writer, context, error) ||
        !tw_digest_file(staged.text, &digest, error)) {
        return false;
    }
    fprintf(set->sums, "%s  %s\n", digest.hex, listed.text);
    return true;
}

static bool move(const char *from, const char *to, tw_error *error) {
    return rename(from, to) == 0 || tw_fail_errno(error, to);
}

// The last file goes first and comes back last, so that a mixture never looks whole.
static bool move_into(const tw_set *set, const char *from, const char *to, tw_error *error) {
    const char *const end = set->files.characters + set->files.length;
    const char *last = end - 1;
    while (last > set->files.characters && last[-1] != '\0') {
        last--;
    }
    if (unlink(tw_join(to, last).text) != 0 && errno != ENOENT) {
        return tw_fail_errno(error, tw_join(to, last).text);
    }
    for (const char *name = set->files.characters; name < end; name += strlen(name) + 1) {
        if (!move(tw_join(from, name).text, tw_join(to, name).text, error)) {
            return false;
        }
    }
    return rmdir(from) == 0 || tw_fail_errno(error, from);
}

bool tw_set_commit(tw_set *set, tw_error *error) {
    const int marker =
        open(done_marker(set, set->entry.text).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (marker < 0 || close(marker) != 0 || fflush(set->sums) != 0 || ferror(set->sums)) {
        return tw_fail_errno(error, set->folder);
    }
    const tw_path from = tw_join(set->staging.text, NEW_ENTRY);
    const tw_path to = tw_join(set->folder, set->entry.text);
    set->is_unfinished = true;
    const bool merges = set->files.length > 0 && tw_is_folder(to.text);
    return merges ? move_into(set, from.text, to.text, error) : move(from.text, to.text, error);
}

typedef struct filter {
    const tw_set *set;
    tw_sum_handler *handler;
    void *context;
} filter;

static bool pass_survivor(void *context, const tw_digest *digest, const char *name,
                          tw_error *error) {
    const filter *through = context;
    tw_path entry = tw_join("", name);
    entry.text[strcspn(entry.text, "/")] = '\0';
    const bool gone = tw_set_has(through->set, entry.text) ||
                      !tw_exists(tw_join(through->set->folder, name).text);
    return gone || through->handler(through->context, digest, name, error);
}

bool tw_set_list(const tw_set *set, tw_sum_handler *handler, void *context, tw_error *error) {
    const tw_path earlier = tw_join(set->folder, TW_SUMS_FILE);
    filter through = {set, handler, context};
    if (tw_exists(earlier.text) && !tw_read_sums(earlier.text, pass_survivor, &through, error)) {
        return false;
    }
    return tw_read_sums(tw_join(set->staging.text, NEW_SUMS).text, handler, context, error);
}

static bool print_sum(void *stream, const tw_digest *digest, const char *name, tw_error *error) {
    (void)error;
    fprintf(stream, "%s  %s\n", digest->hex, name);
    return true;
}

static bool write_sums(FILE *stream, const void *set, tw_error *error) {
    return tw_set_list(set, print_sum, stream, error);
}

bool tw_set_finish(tw_set *set, tw_error *error) {
    const tw_path from = tw_join(set->staging.text, NEW_ENTRY);
    const tw_path to = tw_join(set->folder, TW_SUMS_FILE);
    const bool ok =
        write_file(from.text, to.text, write_sums, set, error) && move(from.text, to.text, error);
    set->is_unfinished = !ok;
    return ok;
}

void tw_set_close(tw_set *set) {
    if (set->sums != NULL) {
        fclose(set->sums);
    }
    if (set->staging.text[0] != '\0') {
        tw_remove_folder(set->staging.text);
        if (!set->is_unfinished) {
            unlink(tw_join(set->folder, TW_UNFINISHED_FILE).text);
        }
    }
    if (set->lock >= 0) {
        close(set->lock);
    }
    tw_text_free(&set->files);
}
