#include "libraries.h"

#include "base/tool.h"
#include "cases/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_folder(tw_text *search, const char *folder, tw_error *error) {
    char *path = realpath(folder, NULL);
    bool ok = (path != NULL && is_folder(path)) || TW_FAIL(error, "%s is not a folder", folder);
    // QEMU splits its settings at the first, and the loader its list at the others.
    ok = ok && (strpbrk(path, ",:;") == NULL ||
                TW_FAIL(error, "a loader cannot be given %s, which has one of , : ;", path));
    if (ok) {
        tw_text_separate(search, ":");
        tw_text_add(search, "%s", path);
    }
    free(path);
    return ok;
}

static bool add_library_path(tw_text *search, const char *list, tw_error *error) {
    tw_slice rest = tw_slice_of(list);
    bool ok = true;
    for (tw_slice item; ok && tw_slice_next(&rest, ":", &item);) {
        tw_text folder = {0};
        tw_text_add_bytes(&folder, item.start, item.length);
        ok = item.length == 0 || add_folder(search, folder.characters, error);
        tw_text_free(&folder);
    }
    return ok || TW_FAIL_IN(error, "--library-path");
}

// They are named outright, or the loader would pair itself with this machine's multiarch libc.
static bool add_folders_of_root(tw_text *search, const char *root, const tw_target *target,
                                tw_error *error) {
    const char *const folders[][2] = {{"lib/", target->triplet},
                                      {"usr/lib/", target->triplet},
                                      {"lib64", ""},
                                      {"usr/lib64", ""},
                                      {"lib", ""},
                                      {"usr/lib", ""}};
    bool ok = true;
    for (size_t i = 0; ok && i < TW_COUNT(folders); i++) {
        tw_text folder = {0};
        tw_text_add(&folder, "%s/%s%s", root, folders[i][0], folders[i][1]);
        ok = !is_folder(folder.characters) || add_folder(search, folder.characters, error);
        tw_text_free(&folder);
    }
    return ok;
}

// The folder under which the loader's path exists. Packages that were merely unpacked have only
// `usr`, without the links to it.
static bool find_loader_prefix(const char *root, const char *loader, tw_text *prefix) {
    static const char *const below[] = {"", "/usr"};
    bool found = false;
    for (size_t i = 0; !found && i < TW_COUNT(below); i++) {
        tw_text path = {0};
        tw_text_add(&path, "%s%s%s", root, below[i], loader);
        found = access(path.characters, R_OK) == 0;
        if (found) {
            tw_text_add(prefix, "%s%s", root, below[i]);
        }
        tw_text_free(&path);
    }
    return found;
}

static bool use_root(const tw_launch *launch, const char *loader, const tw_start *start,
                     tw_text *prefix, tw_text *search, tw_error *error) {
    if (launch->sysroot != NULL) {
        const bool ok =
            (is_folder(launch->sysroot) || TW_FAIL(error, "%s is not a folder", launch->sysroot)) &&
            (find_loader_prefix(launch->sysroot, loader, prefix) ||
             TW_FAIL(error, "%s lacks the runner's loader, %s", launch->sysroot, loader)) &&
            add_folders_of_root(search, launch->sysroot, start->target, error);
        return ok || TW_FAIL_IN(error, "--sysroot");
    }
    if (!start->emulated || getenv("QEMU_LD_PREFIX") != NULL) {
        return true;
    }
    char cross_root[32]; // where Debian's cross toolchain keeps its C library
    snprintf(cross_root, sizeof cross_root, "/usr/%s", start->target->triplet);
    if (find_loader_prefix(cross_root, loader, prefix)) {
        return add_folders_of_root(search, cross_root, start->target, error);
    }
    return access(loader, R_OK) == 0 ||
           TW_FAIL(error,
                   "the runner is linked dynamically, and its loader %s is missing: name a folder "
                   "that has it with --sysroot, or link with -static",
                   loader);
}

static void add_joined(tw_start *start, const char *first, const char *second) {
    tw_text word = {0};
    tw_text_add(&word, "%s%s", first, second);
    tw_start_add(start, word.characters);
    tw_text_free(&word);
}

bool tw_add_library_arguments(const tw_launch *launch, const char *loader, tw_start *start,
                              tw_error *error) {
    tw_text prefix = {0};
    tw_text search = {0};
    const bool ok =
        (launch->library_path == NULL || add_library_path(&search, launch->library_path, error)) &&
        use_root(launch, loader, start, &prefix, &search, error);
    start->is_dynamic = true;
    if (ok && start->emulated && prefix.length > 0) {
        tw_start_add(start, "-L");
        tw_start_add(start, prefix.characters);
    }
    if (ok && search.length > 0) {
        tw_start_add(start, start->emulated ? "-E" : "env");
        add_joined(start, "LD_LIBRARY_PATH=", search.characters);
    }
    if (ok && !start->emulated && prefix.length > 0) {
        add_joined(start, prefix.characters, loader);
    }
    tw_text_free(&prefix);
    tw_text_free(&search);
    return ok;
}

// With this variable set, glibc's loader lists the libraries and stops. Any other loader starts the
// runner, which finds its input empty.
static void list_libraries(const tw_start *start, tw_text *listing) {
    static const char variable[] = "LD_TRACE_LOADED_OBJECTS=1";
    tw_start traced = {0};
    tw_start_add(&traced, start->emulated ? start->arguments[0] : "env");
    if (start->emulated) {
        tw_start_add(&traced, "-E");
    }
    tw_start_add(&traced, variable);
    // A second `env` would list its own libraries.
    const bool has_launcher = start->emulated || strcmp(start->arguments[0], "env") == 0;
    for (size_t i = has_launcher; i < start->count; i++) {
        tw_start_add(&traced, start->arguments[i]);
    }
    tw_run_tool(&(tw_tool){.arguments = (const char *const *)traced.arguments, .output = listing});
    tw_start_free(&traced);
}

bool tw_explain_missing_libraries(const tw_start *start, tw_error *error) {
    if (!start->is_dynamic) {
        return false;
    }
    tw_text listing = {0};
    tw_text missing = {0};
    list_libraries(start, &listing);
    const char *text = tw_text_string(&listing);
    for (const char *end = text; (end = strstr(end, " => not found")) != NULL; end++) {
        const char *name = end;
        while (name > text && name[-1] != '\t' && name[-1] != '\n') {
            name--;
        }
        tw_text_separate(&missing, ", ");
        tw_text_add_bytes(&missing, name, (size_t)(end - name));
    }
    const char *version = strstr(text, "version `");
    const bool is_explained = missing.length > 0 || version != NULL;
    if (missing.length > 0) {
        tw_error_set(error,
                     "the runner needs %.600s, which the loader cannot find: name the folder with "
                     "--library-path DIR, or a whole system with --sysroot DIR",
                     missing.characters);
    } else if (version != NULL) {
        tw_error_set(error,
                     "the runner was linked with newer libraries than the loader found (%.*s): "
                     "name those with --sysroot DIR or --library-path DIR",
                     (int)strcspn(version, "(\n") - 1, version);
    }
    tw_text_free(&missing);
    tw_text_free(&listing);
    return is_explained;
}
