// Models the cycles of executed instructions with llvm-mca, which knows a core's pipelines but
// neither its caches nor its branch predictor.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// Longer calls are sampled, which keeps a row to about two seconds.
enum { TW_MODELLED_INSTRUCTIONS = 60000 };

typedef struct tw_model {
    const char *core;
    char *analyzer, *disassembler;
    char version[32]; // of LLVM
} tw_model;

// Finds the newest llvm-mca, or the one that LLVM_MCA names, and checks that it knows the core.
// Close the model even if this fails.
bool tw_model_open(tw_model *model, const char *core, tw_error *error);
void tw_model_close(tw_model *model);

// The cycles that these instructions take, one after the other.
bool tw_model_cycles(const tw_model *model, const uint32_t *words, size_t count, uint64_t *cycles,
                     tw_error *error);
