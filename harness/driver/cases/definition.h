// Finds the mistakes in an op's definition that show without running it.
#pragma once

#include "base/error.h"

#include <twincheck/module.h>

enum { TW_MAX_FIELDS = 32 };

bool tw_check_definition(const tw_definition *definition, tw_error *error);
