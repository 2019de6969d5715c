// Runs ordinary random cases against one right kernel and the faults planted in it.
#pragma once

#include "selftest.h"

// Whether `name` is that of a fault planted in the kernel called `right`.
bool tw_is_planted_in(const char *name, const char *right);

// Adds to `report` a count and a finding for each selected fault of the kernel called `right`.
bool tw_check_family(const tw_selftest *settings, const char *right, tw_report *report,
                     tw_error *error);

// Whether the settings select a kernel: by its own name, or by that of its right twin.
bool tw_selects_fault(const tw_selftest *settings, const char *name, const char *right);
