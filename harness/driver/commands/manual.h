// The man page. It comes from the tables behind --help, so the two cannot differ.
#pragma once

#include "command.h"

// Prints it on standard output, in roff.
void tw_print_manual(const tw_command *const commands[], size_t count);
