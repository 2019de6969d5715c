// The ops that this driver knows: the built-in ones, then those of modules.
#pragma once

#include "base/error.h"

#include <twincheck/module.h>

size_t tw_registered_count(void);
const tw_op *tw_registered_op(size_t index);
// Its place in that list.
size_t tw_op_index(const tw_op *op);
// Null if no op has that name.
const tw_op *tw_op_named(const char *name);

const tw_reference *tw_reference_of(const tw_op *op);
// Never null, though its members may be.
const tw_generator *tw_generator_of(const tw_op *op);
// The file of the module that defines the op; null for a built-in one.
const char *tw_module_of(const tw_op *op);

// Adds an op, or says what is wrong with its definition. It replaces a built-in op of the same
// name, so that a module outlives the release that adds one. Not while other threads run.
bool tw_register(const tw_definition *definition, const char *module, tw_error *error);
