#include "repository.h"

#include "base/memory.h"
#include "base/tool.h"
#include "clone.h"
#include "git.h"

#include <stdlib.h>
#include <string.h>

// What `git bisect` exits with when only skipped commits are left, and when a merge base is bad.
enum { ONLY_SKIPPED_LEFT = 2, MERGE_BASE_IS_BAD = 3 };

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
        tw_git(folder, TW_WORDS("rev-parse", "--verify", "--quiet", "--end-of-options", revision),
               &out, &ignored);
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
           TW_FAIL(error, "%s: this repository has no commit '%s'%s", option, revision,
                   tw_is_shallow(NULL) ? "; it is shallow, so try `git fetch --unshallow --tags`"
                                       : "");
}

static bool find_origin(tw_repository *self, tw_error *error) {
    tw_text out = {0};
    const bool ok = tw_git(NULL, TW_WORDS("rev-parse", "--show-toplevel"), &out, error);
    self->origin = tw_text_take(&out);
    return ok || TW_FAIL_IN(error, "bisect works on the checkout that holds the current folder");
}

static bool check_order(const tw_repository *self, tw_error *error) {
    const char *good = self->good.hash;
    const char *bad = self->bad.hash;
    if (strcmp(good, bad) == 0) {
        return TW_FAIL(error, "--good and --bad are the same commit");
    }
    if (tw_git(self->clone, TW_WORDS("merge-base", "--is-ancestor", bad, good), NULL, error)) {
        return TW_FAIL(error, "--bad is an ancestor of --good; are they swapped?");
    }
    return true;
}

bool tw_repository_open(tw_repository *self, const char *good, const char *bad, tw_error *error) {
    *self = (tw_repository){0};
    return find_origin(self, error) && resolve("--good", good, &self->good, error) &&
           resolve("--bad", bad, &self->bad, error) && tw_make_clone(self, error) &&
           tw_complete_history(self, error) && check_order(self, error);
}

void tw_repository_close(tw_repository *self) {
    if (self->folder != NULL) {
        tw_remove_folder(self->folder);
    }
    free(self->origin);
    free(self->folder);
    free(self->clone);
}

// Where a partial clone cannot fetch a tree or a file, checkout may leave it out and still succeed.
bool tw_repository_check_out(const tw_repository *self, const tw_commit *commit, tw_error *error) {
    const char *hash = commit->hash;
    tw_text missing = {0};
    const bool ok =
        tw_git(self->clone, TW_WORDS("ls-tree", "-r", "-d", hash), NULL, error) &&
        tw_git(
            self->clone,
            TW_WORDS("checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", hash),
            NULL, error) &&
        tw_git(self->clone, TW_WORDS("ls-files", "--deleted"), &missing, error) &&
        (missing.length == 0 || TW_FAIL(error, "git cannot check out all files of %.12s", hash));
    tw_text_free(&missing);
    return ok;
}

void tw_repository_show(const tw_repository *self, const tw_commit *commit, const char *format,
                        bool files, tw_text *out) {
    tw_text option = {0};
    tw_text_add(&option, "--format=format:%s", format);
    tw_error ignored;
    tw_git(self->clone,
           TW_WORDS("show", "--no-color", "--no-show-signature", "--first-parent", "-m",
                    files ? "--name-only" : "--no-patch", option.characters, commit->hash),
           out, &ignored);
    tw_text_free(&option);
}

// `next` comes in as the commit that was just marked.
static bool advance(const tw_repository *self, const char *const *words, tw_commit *next,
                    tw_error *error) {
    const tw_commit marked = *next;
    const int status = tw_git_status(self->clone, words, NULL, error);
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
    return advance(
        self, TW_WORDS("bisect", "start", "--no-checkout", self->bad.hash, self->good.hash, "--"),
        next, error);
}

bool tw_bisection_mark(const tw_repository *self, tw_mark mark, tw_commit *next, tw_error *error) {
    static const char *const words[] = {[TW_GOOD] = "good", [TW_BAD] = "bad", [TW_SKIP] = "skip"};
    const tw_commit commit = *next;
    return advance(self, TW_WORDS("bisect", words[mark], commit.hash), next, error);
}

bool tw_bisection_suspects(const tw_repository *self, tw_commit **suspects, size_t *count,
                           tw_error *error) {
    tw_text out = {0};
    const bool ok = tw_git(self->clone,
                           TW_WORDS("rev-list", "--topo-order", "refs/bisect/bad", "--not",
                                    "--glob=refs/bisect/good-*", "--"),
                           &out, error);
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
