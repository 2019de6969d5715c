#include "search.h"

#include "base/memory.h"
#include "files.h"
#include "folder.h"
#include "set.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

static tw_found *add(tw_search *search, const char *folder) {
    if (search->count == search->capacity) {
        search->capacity = 2 * search->capacity + 16;
        search->found = tw_resize(search->found, search->capacity, sizeof *search->found);
    }
    search->found[search->count] = (tw_found){.folder = tw_duplicate_string(folder)};
    return &search->found[search->count++];
}

static void damage(tw_found *found, const tw_error *error, bool bad_input) {
    if (found->damage == NULL) {
        found->damage = tw_duplicate_string(error->message);
        found->bad_input = bad_input;
    }
}

// One SHA256SUMS being checked.
typedef struct audit {
    tw_search *search;
    const char *list;
    const char *folder; // where the files are
    const char *prefix; // only names that start so count, and lose it
    size_t first;       // the items before this one lie elsewhere
    size_t latest;      // lists are mostly in order, so look from here
} audit;

static tw_found *owner_of(audit *in, const char *file) {
    tw_path folder = tw_join("", file);
    *strrchr(folder.text, '/') = '\0';
    const size_t span = in->search->count - in->first;
    for (size_t i = 0; i < span; i++) {
        const size_t at = (in->latest + i) % span;
        if (strcmp(in->search->found[in->first + at].folder, folder.text) == 0) {
            in->latest = at;
            return &in->search->found[in->first + at];
        }
    }
    return add(in->search, folder.text);
}

static bool check_sum(void *context, const tw_digest *listed, const char *name, tw_error *unused) {
    (void)unused;
    audit *in = context;
    if (strncmp(name, in->prefix, strlen(in->prefix)) != 0) {
        return true;
    }
    const tw_path path = tw_join(in->folder, name + strlen(in->prefix));
    tw_digest digest;
    tw_error error;
    if (!tw_digest_file(path.text, &digest, &error)) {
        tw_error_prefix(&error, "listed in %s", in->list);
        damage(owner_of(in, path.text), &error, true);
    } else if (strcmp(digest.hex, listed->hex) != 0) {
        tw_found *owner = owner_of(in, path.text);
        if (fnmatch("*/output[0-9].npy", path.text, 0) == 0) {
            owner->replaced = true;
        } else {
            tw_error_set(&error, "%s does not match its checksum in %s", path.text, in->list);
            damage(owner, &error, false);
        }
    }
    return true;
}

static void check_own_sums(tw_search *search, const char *folder, size_t first) {
    const tw_path list = tw_join(folder, TW_SUMS_FILE);
    audit in = {search, list.text, folder, "", first, 0};
    tw_error error;
    if (tw_exists(list.text) && !tw_read_sums(list.text, check_sum, &in, &error)) {
        damage(add(search, list.text), &error, true);
    }
}

// A vector named on its own is listed one folder up. That list may have nothing to do with
// vectors, so it is no error if it does not parse.
static void check_parent_sums(tw_search *search, const char *folder, size_t first) {
    char *whole = realpath(folder, NULL);
    if (whole != NULL) {
        const tw_path list = tw_join(folder, "../" TW_SUMS_FILE);
        const tw_path prefix = tw_join(strrchr(whole, '/') + 1, "");
        audit in = {search, list.text, folder, prefix.text, first, 0};
        tw_error ignored;
        tw_read_sums(list.text, check_sum, &in, &ignored);
    }
    free(whole);
}

// Once for each set, though its vectors may be named one by one.
static void check_finished(tw_search *search, const char *folder) {
    char *set = tw_set_is_unfinished(folder) ? realpath(folder, NULL) : NULL;
    if (set == NULL) {
        return;
    }
    const tw_path marker = tw_join(set, TW_UNFINISHED_FILE);
    bool is_new = true;
    for (size_t i = 0; is_new && i < search->count; i++) {
        is_new = strcmp(search->found[i].folder, marker.text) != 0;
    }
    if (is_new) {
        tw_error error;
        tw_error_set(&error,
                     "%s is an unfinished set: `golden` was cut short there, or is still writing; "
                     "run it again with --force",
                     set);
        damage(add(search, marker.text), &error, true);
    }
    free(set);
}

// A folder that has lost its case.txt is still a vector, so that it cannot pass unseen.
static bool is_vector(const char *folder) {
    return tw_exists(tw_join(folder, TW_CASE_FILE).text) ||
           tw_exists(tw_join(folder, "output0.npy").text);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void visit(tw_search *search, FTS *tree, FTSENT *entry) {
    const bool hidden = entry->fts_level > 0 && (strcmp(entry->fts_name, TW_STAGING_FOLDER) == 0 ||
                                                 strcmp(entry->fts_name, "__MACOSX") == 0);
    tw_error error;
    if (hidden) {
        fts_set(tree, entry, FTS_SKIP);
    } else if (entry->fts_info == FTS_D) {
        entry->fts_number = (long)search->count;
        if (is_vector(entry->fts_path)) {
            add(search, entry->fts_path);
        }
    } else if (entry->fts_info == FTS_DP) {
        check_own_sums(search, entry->fts_path, (size_t)entry->fts_number);
        check_finished(search, entry->fts_path);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
        tw_error_set(&error, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
        damage(add(search, entry->fts_path), &error, true);
    }
}

// Without slashes at the end. A case.txt stands for its folder.
static tw_path root_of(const char *path) {
    tw_path root = tw_join("", path);
    char *const name = basename(root.text);
    if (strcmp(name, TW_CASE_FILE) == 0 && tw_exists(path)) {
        snprintf(name, 2, "%s", name == root.text ? "." : "");
    }
    for (size_t length = strlen(root.text); length > 1 && root.text[length - 1] == '/';) {
        root.text[--length] = '\0';
    }
    return root;
}

bool tw_search_add(tw_search *search, const char *path, tw_error *error) {
    tw_path root = root_of(path);
    if (!tw_is_folder(root.text)) {
        return tw_exists(root.text) ? TW_FAIL(error, "%s: not a folder of vectors", path)
                                    : tw_fail_errno(error, path);
    }
    FTS *tree = fts_open((char *[]){root.text, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (tree == NULL) {
        return tw_fail_errno(error, path);
    }
    const size_t first = search->count;
    for (FTSENT *entry = NULL; (entry = fts_read(tree)) != NULL;) {
        visit(search, tree, entry);
    }
    fts_close(tree);
    if (is_vector(root.text)) {
        check_parent_sums(search, root.text, first);
        check_finished(search, tw_join(root.text, "..").text);
    }
    return search->count > first ||
           TW_FAIL(error, "%s: found no vector: no folder there has a " TW_CASE_FILE, path);
}

void tw_search_free(tw_search *search) {
    for (size_t i = 0; i < search->count; i++) {
        free(search->found[i].folder);
        free(search->found[i].damage);
    }
    free(search->found);
}
