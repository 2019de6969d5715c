// `git clone` will not do: it leaves out the objects of a shallow clone, and takes the user's
// repository for the remote.
#include "clone.h"

#include "base/tool.h"
#include "git.h"

#include <stdlib.h>
#include <string.h>

// Its arguments are the user's git folder, the top of the checkout and the clone.
static const char set_up[] =
    "set -e\n"
    "git init --quiet --template= --object-format=\"$(git -C \"$1\" rev-parse "
    "--show-object-format)\" \"$3\"\n"
    "cd \"$3\"\n"
    "printf '%s/objects\\n' \"$1\" >.git/objects/info/alternates\n"
    "[ ! -f \"$1/shallow\" ] || cp \"$1/shallow\" .git\n"
    "printf '[core]\\nbare = false\\nsparseCheckout = false\\n' >.git/ours\n"
    "git config include.path \"$1/config\"\n"
    "git config --add include.path ours\n"
    // Submodules with relative addresses start from that of origin.
    "if ! git config remote.origin.url >/dev/null; then\n"
    "    first=$(git remote | head -n 1)\n"
    "    git config remote.origin.url \"$(git config \"remote.$first.url\" || printf %s \"$2\")\"\n"
    "fi\n"
    "git -C \"$1\" for-each-ref --format='update %(refname) %(objectname)' refs/tags refs/remotes "
    "refs/replace |\n"
    "    git -c core.hooksPath=/dev/null update-ref --stdin\n";

// GIT_DIR, GIT_INDEX_FILE and their kin, as hooks and aliases set them, would steer the clone's
// commands and the build back into the user's repository.
static bool forget_git_variables(tw_error *error) {
    tw_text names = {0};
    const bool ok = tw_git(NULL, TW_WORDS("rev-parse", "--local-env-vars"), &names, error);
    char *rest = names.characters;
    for (const char *name = NULL; (name = strsep(&rest, "\n")) != NULL;) {
        if (strncmp(name, "GIT_CONFIG_", strlen("GIT_CONFIG_")) != 0) {
            unsetenv(name);
        }
    }
    tw_text_free(&names);
    return ok;
}

bool tw_make_clone(tw_repository *self, tw_error *error) {
    tw_text source = {0};
    tw_text said = {0};
    bool ok = tw_git(NULL, TW_WORDS("rev-parse", "--path-format=absolute", "--git-common-dir"),
                     &source, error) &&
              forget_git_variables(error) &&
              (self->folder = tw_make_temporary_folder("bisect", error)) != NULL;
    if (ok) {
        tw_text path = {0};
        tw_text_add(&path, "%s/source", self->folder);
        self->clone = tw_text_take(&path);
        const char *const *command =
            TW_WORDS("/bin/sh", "-c", set_up, "sh", source.characters, self->origin, self->clone);
        ok = tw_run_tool(&(tw_tool){.arguments = command, .output = &said}) == 0 ||
             TW_FAIL(error, "cannot make a scratch clone: %s", tw_text_string(&said));
    }
    tw_text_free(&source);
    tw_text_free(&said);
    return ok;
}

bool tw_is_shallow(const char *folder) {
    tw_text out = {0};
    tw_error ignored;
    tw_git(folder, TW_WORDS("rev-parse", "--is-shallow-repository"), &out, &ignored);
    const bool is_shallow = strcmp(tw_text_string(&out), "true") == 0;
    tw_text_free(&out);
    return is_shallow;
}

// In a shallow clone, a commit without parents that only one end reaches hides some: its own, or
// those that lead to it from the other end.
static bool has_gap(const tw_repository *self) {
    char range[2 * sizeof self->good.hash + sizeof "..."];
    snprintf(range, sizeof range, "%s...%s", self->good.hash, self->bad.hash);
    tw_text roots = {0};
    tw_error ignored;
    const bool found =
        tw_is_shallow(self->clone) &&
        (!tw_git(self->clone, TW_WORDS("rev-list", "--max-parents=0", range), &roots, &ignored) ||
         roots.length > 0);
    tw_text_free(&roots);
    return found;
}

bool tw_complete_history(const tw_repository *self, tw_error *error) {
    if (!has_gap(self)) {
        return true;
    }
    fputs("twincheck: this clone is shallow; fetching its history into the scratch clone\n",
          stderr);
    const bool fetched =
        tw_git(self->clone,
               TW_WORDS("fetch", "--quiet", "--unshallow", "--no-recurse-submodules", "origin"),
               NULL, error);
    return (fetched && (!has_gap(self) || TW_FAIL(error, "its remote lacks them too"))) ||
           TW_FAIL_IN(error, "this shallow clone lacks commits between --good and --bad; get them "
                             "with `git fetch --unshallow`");
}
