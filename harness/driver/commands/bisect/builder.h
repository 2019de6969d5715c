// Builds the runner of one commit after another, in the same place, so that builds are incremental.
#pragma once

#include "repository.h"
#include "session/launch.h"

typedef struct tw_builder {
    const tw_repository *repository;
    const char *command;
    tw_launch launch; // starts what was built last
    tw_text runner;   // its path; empty under --exec
    bool is_ours;     // the runner lies in the clone
    tw_text log;      // of the last build
    char *log_folder; // null until a log is kept
} tw_builder;

// With a null command it builds twincheck's own runner. `launch` holds the user's --runner.
void tw_builder_open(tw_builder *self, const tw_repository *repository, const char *command,
                     const tw_launch *launch);
// The logs stay.
void tw_builder_close(tw_builder *self);

// Gives `built`, and if that is false the reason in `error`. Fails if git does, or on an interrupt.
bool tw_builder_build(tw_builder *self, const tw_commit *commit, bool *built, tw_error *error);

// Saves the last build's log, with a closing remark, and adds the file's path to `path`.
bool tw_builder_keep_log(tw_builder *self, const tw_commit *commit, const char *remark,
                         tw_text *path, tw_error *error);
