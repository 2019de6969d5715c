// ggml's CPU plug-ins, and what an entry's `user` says.
#pragma once

#include <ggml-cpu.h>
#include <twincheck/kernel.h>

typedef struct tw_ggml_plugin {
    const char *name;
    uint32_t features;
    void *library; // once it is loaded
} tw_ggml_plugin;

// How rows of weights are interleaved ahead of time: so many rows, in runs of so many bytes.
typedef struct tw_ggml_layout {
    int rows, run;
} tw_ggml_layout;

typedef enum tw_ggml_method { TW_GGML_VEC_DOT, TW_GGML_GEMV, TW_GGML_GEMM } tw_ggml_method;

typedef struct tw_ggml_entry {
    tw_ggml_plugin *plugin;
    enum ggml_type format; // this and the rest are for block_matmul
    tw_ggml_method method;
    tw_ggml_layout layout;
} tw_ggml_entry;

// Stores the address of one of the plug-in's functions in the function pointer at `function`. A
// missing plug-in or function ends the runner.
__attribute__((format(printf, 3, 4))) void tw_ggml_find(tw_ggml_plugin *plugin, void *function,
                                                        const char *name, ...);

// The keys of block_matmul that describe a format.
const char *tw_ggml_format_keys(enum ggml_type type);

// Writes the plan's weights as blocks of the format, a row after the other.
void tw_ggml_encode(enum ggml_type type, const tw_plan *plan, const tw_buffers *buffers,
                    void *blocks);

// These give an entry its callbacks: for block_matmul, and for the ops that run as graphs.
void tw_ggml_install_product(tw_kernel *kernel);
void tw_ggml_install_graph(tw_kernel *kernel);
