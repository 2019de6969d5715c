// The parts of a vector's C source that are not its data.
#pragma once

#include <stdio.h>
#include <twincheck/problem.h>

// Keeps to printable ASCII that can neither end a comment or a string nor form a trigraph.
void tw_put_inert(FILE *stream, const char *text, size_t most);
void tw_put_upper(FILE *stream, const char *word);

// The types and the checks that every vector uses, inside an include guard.
void tw_put_c_preamble(FILE *stream);
// The struct of an op's parameters, likewise; nothing if it has none.
void tw_declare_c_params(FILE *stream, const tw_op *op);
// Such a struct, as NAME_params.
void tw_define_c_params(FILE *stream, const char *name, const tw_problem *problem);
