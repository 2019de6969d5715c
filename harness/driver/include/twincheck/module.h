// A module brings ops of your own to twincheck, as `--module FILE`. See docs/your-ops.md.
#pragma once

#include <twincheck/generator.h>
#include <twincheck/real.h>

TW_BEGIN_C

// All that twincheck knows about an op, built in or not.
typedef struct tw_definition {
    const tw_op *op;
    const tw_reference *reference;
    const tw_generator *generator; // optional
} tw_definition;

typedef struct tw_module {
    size_t layout; // TW_MODULE_LAYOUT
    const tw_definition *definitions;
    size_t count;
} tw_module;

// Changes when a struct that a module shares with twincheck grows, which needs a rebuild.
#define TW_MODULE_LAYOUT                                                                           \
    (sizeof(tw_op) + sizeof(tw_field) + sizeof(tw_problem) + sizeof(tw_contract) +                 \
     sizeof(tw_definition) + sizeof(tw_reference) + sizeof(tw_ref_job) + sizeof(tw_real) +         \
     sizeof(tw_sum) + sizeof(tw_generator) + sizeof(tw_draw) + sizeof(tw_cut))

__attribute__((visibility("default"))) extern const tw_module twincheck_module;

// Once in a module, with a tw_definition in braces for each op.
#define TW_MODULE(...)                                                                             \
    static const tw_definition tw_module_definitions[] = {__VA_ARGS__};                            \
    const tw_module twincheck_module = {TW_MODULE_LAYOUT, tw_module_definitions,                   \
                                        TW_COUNT(tw_module_definitions)}

TW_END_C
