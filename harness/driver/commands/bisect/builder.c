#include "builder.h"

#include "base/interrupt.h"
#include "base/output_file.h"
#include "base/tool.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_RUNNER "harness/twincheck-runner"
#define OWN_BUILD "build-bisect"

// Its argument is the target. The compiler is chosen as cross/run chooses it.
static const char own_command[] =
    "if [ ! -d harness/runner ]; then\n"
    "    echo 'This is not twincheck: give --build COMMAND and --runner PATH.'; exit 1\n"
    "fi\n"
    "compiler=${TWINCHECK_COMPILER:-gcc} suffix=${compiler#gcc}\n"
    "if [ \"$1\" != aarch64 ]; then\n"
    "    set -- --cross-file \"cross/$1.ini\"\n"
    "elif [ \"$(uname -m)\" = aarch64 ]; then\n"
    "    shift\n"
    "    export CC=$compiler\n"
    "else\n"
    "    set -- --cross-file \"cross/aarch64${suffix:+-$suffix}.ini\"\n"
    "fi\n"
    "[ -f " OWN_BUILD "/build.ninja ] ||\n"
    "    meson setup \"$@\" -Ddriver=none -Dtests=false " OWN_BUILD " || exit\n"
    "ninja -C " OWN_BUILD " " OWN_RUNNER "\n";

// If an absolute path leads into the checkout, through links or not, adds where it leads from the
// top. Links within the checkout are left alone, since the clone has its own.
static bool add_way_from(const char *top, const char *path, tw_text *out) {
    const size_t top_length = strlen(top);
    bool found = false;
    for (const char *rest = path; !found && *rest != '\0';) {
        rest += 1 + strcspn(rest + 1, "/");
        tw_text start = {0};
        tw_text_add_bytes(&start, path, (size_t)(rest - path));
        char *real = realpath(start.characters, NULL);
        found = real != NULL && strncmp(real, top, top_length) == 0 &&
                (real[top_length] == '/' || real[top_length] == '\0') &&
                strstr(rest, "/../") == NULL;
        if (found) {
            tw_text_add(out, ".%s%s", real + top_length, rest);
        }
        free(real);
        tw_text_free(&start);
    }
    return found;
}

// A path into the user's checkout means the same place in the clone.
static void place_runner(tw_builder *self, const char *path) {
    tw_text inside = {0};
    if (path[0] == '/' && add_way_from(self->repository->origin, path, &inside)) {
        path = inside.characters;
    }
    if (path[0] != '/') {
        tw_text_add(&self->runner, "%s/", self->repository->clone);
    }
    tw_text_add(&self->runner, "%s", path);
    self->is_ours = path[0] != '/' && strstr(path, "..") == NULL;
    tw_text_free(&inside);
    self->launch.runner = tw_text_string(&self->runner);
}

void tw_builder_open(tw_builder *self, const tw_repository *repository, const char *command,
                     const tw_launch *launch) {
    *self = (tw_builder){.repository = repository,
                         .command = command != NULL ? command : own_command,
                         .launch = *launch};
    if (launch->exec == NULL) {
        place_runner(self, command != NULL ? launch->runner : OWN_BUILD "/" OWN_RUNNER);
    }
}

void tw_builder_close(tw_builder *self) {
    tw_text_free(&self->runner);
    tw_text_free(&self->log);
    free(self->log_folder);
}

bool tw_builder_build(tw_builder *self, const tw_commit *commit, bool *built, tw_error *error) {
    // A build that makes nothing must not pass an older runner off as its own.
    if (self->is_ours) {
        unlink(self->launch.runner);
    }
    tw_text_clear(&self->log);
    if (!tw_repository_check_out(self->repository, commit, error)) {
        return false;
    }
    const tw_target *target = self->launch.target != NULL ? self->launch.target : tw_targets;
    const char *const arguments[] = {"/bin/sh",     "-c",
                                     self->command, self->command == own_command ? "sh" : NULL,
                                     target->name,  NULL};
    const int status = tw_run_tool(&(tw_tool){
        .arguments = arguments, .folder = self->repository->clone, .output = &self->log});
    *built = status == 0 || TW_FAIL(error, "does not build");
    if (*built && self->launch.runner != NULL && access(self->launch.runner, F_OK) != 0) {
        *built = TW_FAIL(error, "builds, but makes no %s", self->launch.runner);
    }
    return !tw_interrupted() || TW_FAIL(error, "interrupted");
}

bool tw_builder_keep_log(tw_builder *self, const tw_commit *commit, const char *remark,
                         tw_text *path, tw_error *error) {
    if (self->log_folder == NULL) {
        self->log_folder = tw_make_temporary_folder("logs", error);
    }
    if (self->log_folder == NULL) {
        return false;
    }
    tw_text_add(path, "%s/%s.log", self->log_folder, commit->hash);
    tw_output_file file;
    if (!tw_output_open(&file, tw_text_string(path), error)) {
        return false;
    }
    fwrite(tw_text_string(&self->log), 1, self->log.length, file.stream);
    fprintf(file.stream, "twincheck: %s\n", remark);
    return tw_output_commit(&file, error);
}
