#include "repository.h"

#include "base/memory.h"
#include "base/tool.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 24 };
// What `git bisect` exits with when only skipped commits are left, and when a merge base is bad.
enum { ONLY_SKIPPED_LEFT = 2, MERGE_BASE_IS_BAD = 3 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Returns the exit status. Unless that is 0, the error holds what git said. `out` may be null.
static int git(const char *folder, const char *const *words, tw_text *out, tw_error *error) {
    const char *arguments[MAX_ARGUMENTS] = {"git",
                                            "-c",
                                            "core.hooksPath=/dev/null",
                                            "-c",
                                            "core.fsmonitor=false",
                                            "-c",
                                            "core.quotePath=false"};
    size_t count = 0;
    while (arguments[count] != NULL) {
        count++;
    }
    for (const char *const *word = words; *word != NULL; word++) {
        arguments[count++] = *word;
    }
    tw_text dropped = {0};
    tw_text errors = {0};
    const int status = tw_run_tool(&(tw_tool){.arguments = arguments,
                                              .folder = folder,
                                              .output = out != NULL ? out : &dropped,
                                              .errors = &errors});
    if (status != 0) {
        const char *said = tw_text_string(errors.length > 0 ? &errors : &dropped);
        tw_error_set(error, "git %s: %.*s", words[0], (int)strcspn(said, "\n"), said);
    }
    tw_text_free(&dropped);
    tw_text_free(&errors);
    return status;
}

static tw_commit commit_on_line(const char *line) {
    tw_commit commit;
    snprintf(commit.hash, sizeof commit.hash, "%.*s", (int)strcspn(line, "\n"), line);
    return commit;
}

// Gives an empty hash on failure.
static bool parse(const char *folder, const char *revision, tw_commit *commit) {
    tw_error ignored;
    tw_text out = {0};
    const bool ok =
        git(folder, WORDS("rev-parse", "--verify", "--quiet", "--end-of-options", revision), &out,
            &ignored) == 0;
    *commit = commit_on_line(ok ? tw_text_string(&out) : "");
    tw_text_free(&out);
    return ok;
}

// In two steps, since a suffix would become part of a pattern such as `:/text`.
static bool resolve(const char *option, const char *revision, tw_commit *commit, tw_error *error) {
    char peeled[sizeof commit->hash + sizeof "^{commit}"];
    const bool found = parse(NULL, revision, commit) && commit->hash[0] != '^';
    snprintf(peeled, sizeof peeled, "%s^{commit}", commit->hash);
    return (found && parse(NULL, peeled, commit)) ||
           TW_FAIL(error, "%s: this repository has no commit '%s'", option, revision);
}

static bool find_origin(tw_repository *self, tw_error *error) {
    tw_text out = {0};
    const bool ok = git(NULL, WORDS("rev-parse", "--show-toplevel"), &out, error) == 0;
    if (ok && out.length > 0) {
        out.characters[--out.length] = '\0';
    }
    self->origin = tw_text_take(&out);
    return ok || TW_FAIL_IN(error, "bisect works on the checkout that holds the current folder");
}

// GIT_DIR, GIT_INDEX_FILE and their kin, as hooks and aliases set them, would steer the clone's
// commands and the build back into the user's repository.
static bool forget_git_variables(tw_error *error) {
    tw_text names = {0};
    const bool ok = git(NULL, WORDS("rev-parse", "--local-env-vars"), &names, error) == 0;
    char *rest = names.characters;
    for (const char *name = NULL; (name = strsep(&rest, "\n")) != NULL;) {
        if (strncmp(name, "GIT_CONFIG_", strlen("GIT_CONFIG_")) != 0) {
            unsetenv(name);
        }
    }
    tw_text_free(&names);
    return ok;
}

static bool make_clone(tw_repository *self, tw_error *error) {
    tw_text source = {0};
    bool ok = git(NULL, WORDS("rev-parse", "--absolute-git-dir"), &source, error) == 0 &&
              forget_git_variables(error) &&
              (self->folder = tw_make_temporary_folder("bisect", error)) != NULL;
    if (ok) {
        tw_text path = {0};
        tw_text_add(&path, "%s/source", self->folder);
        self->clone = tw_text_take(&path);
        source.characters[source.length - 1] = '\0';
        ok = git(self->folder,
                 WORDS("clone", "--quiet", "--shared", "--no-checkout", "--template=", "--",
                       source.characters, self->clone),
                 NULL, error) == 0;
    }
    tw_text_free(&source);
    return ok;
}

static bool check_order(const tw_repository *self, tw_error *error) {
    const char *good = self->good.hash;
    const char *bad = self->bad.hash;
    if (strcmp(good, bad) == 0) {
        return TW_FAIL(error, "--good and --bad are the same commit");
    }
    if (git(NULL, WORDS("merge-base", "--is-ancestor", bad, good), NULL, error) == 0) {
        return TW_FAIL(error, "--bad is an ancestor of --good; are they swapped?");
    }
    return true;
}

bool tw_repository_open(tw_repository *self, const char *good, const char *bad, tw_error *error) {
    *self = (tw_repository){0};
    return find_origin(self, error) && resolve("--good", good, &self->good, error) &&
           resolve("--bad", bad, &self->bad, error) && check_order(self, error) &&
           make_clone(self, error);
}

void tw_repository_close(tw_repository *self) {
    if (self->folder != NULL) {
        tw_remove_folder(self->folder);
    }
    free(self->origin);
    free(self->folder);
    free(self->clone);
}

bool tw_repository_check_out(const tw_repository *self, const tw_commit *commit, tw_error *error) {
    return git(self->clone, WORDS("checkout", "--quiet", "--force", "--detach", commit->hash), NULL,
               error) == 0;
}

void tw_repository_show(const tw_repository *self, const tw_commit *commit, const char *format,
                        bool files, tw_text *out) {
    tw_text option = {0};
    tw_text_add(&option, "--format=format:%s", format);
    tw_error ignored;
    git(self->clone,
        WORDS("show", "--no-color", "--no-show-signature", "--first-parent", "-m",
              files ? "--name-only" : "--no-patch", option.characters, commit->hash),
        out, &ignored);
    tw_text_free(&option);
}

// `next` comes in as the commit that was just marked.
static bool advance(const tw_repository *self, const char *const *words, tw_commit *next,
                    tw_error *error) {
    const tw_commit marked = *next;
    const int status = git(self->clone, words, NULL, error);
    if (status == MERGE_BASE_IS_BAD) {
        return TW_FAIL(error,
                       "the merge base %.12s is bad already, so --good holds a fix that --bad "
                       "lacks; to find the cause, give a good commit from before it",
                       marked.hash);
    }
    if (status != 0 && status != ONLY_SKIPPED_LEFT) {
        return false;
    }
    // Git leaves BISECT_HEAD alone when it has nothing more to ask.
    parse(self->clone, "BISECT_HEAD", next);
    if (strcmp(next->hash, marked.hash) == 0) {
        *next = (tw_commit){""};
    }
    return true;
}

bool tw_bisection_start(const tw_repository *self, tw_commit *next, tw_error *error) {
    // BISECT_HEAD starts as HEAD.
    parse(self->clone, "HEAD", next);
    return advance(self,
                   WORDS("bisect", "start", "--no-checkout", self->bad.hash, self->good.hash, "--"),
                   next, error);
}

bool tw_bisection_mark(const tw_repository *self, tw_mark mark, tw_commit *next, tw_error *error) {
    static const char *const words[] = {[TW_GOOD] = "good", [TW_BAD] = "bad", [TW_SKIP] = "skip"};
    const tw_commit commit = *next;
    return advance(self, WORDS("bisect", words[mark], commit.hash), next, error);
}

bool tw_bisection_suspects(const tw_repository *self, tw_commit **suspects, size_t *count,
                           tw_error *error) {
    tw_text out = {0};
    const bool ok = git(self->clone,
                        WORDS("rev-list", "--topo-order", "refs/bisect/bad", "--not",
                              "--glob=refs/bisect/good-*", "--"),
                        &out, error) == 0;
    *suspects = NULL;
    *count = 0;
    char *rest = out.characters;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) != NULL && line[0] != '\0';) {
        *suspects = tw_resize(*suspects, *count + 1, sizeof **suspects);
        (*suspects)[(*count)++] = commit_on_line(line);
    }
    tw_text_free(&out);
    return ok && (*count > 0 || TW_FAIL(error, "git bisect ended without a bad commit"));
}
