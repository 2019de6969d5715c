// The types and the check that every generated C file starts with.
#pragma once

// Lines, ended by a null.
extern const char *const tw_c_preamble[];
