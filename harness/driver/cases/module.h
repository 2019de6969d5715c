// Loads the ops that users define.
#pragma once

#include "base/text.h"

#include <twincheck/op.h>

// Registers each op of the module. Not while other threads run.
bool tw_load_module(const char *path, tw_error *error);
// Adds ` --module FILE` for each module that was loaded, to a command that can be pasted.
void tw_add_module_options(tw_text *command);

// From now on a crash on this thread is a mistake in the op's definition, and ends the driver with
// a message and status 2. `part` names the function that is about to run; null ends that.
void tw_blame_crashes_on(const tw_op *op, const char *part);
