// Commands that a report offers, to be pasted into a shell.
#pragma once

#include "base/text.h"
#include "session/launch.h"

// `PROGRAM COMMAND OPTIONS ARGUMENT`, with the options that give this launch and, unless that is
// null, this kernel.
void tw_add_command_line(tw_text *out, const char *program, const char *command,
                         const tw_launch *launch, const char *kernel, const char *argument);
