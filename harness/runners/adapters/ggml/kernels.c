// The runner for ggml: each row of the tables below, in each CPU plug-in that has it.
#include "plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <twincheck/runner.h>

enum {
    DOT = TW_CPU_DOTPROD,
    I8MM = TW_CPU_I8MM,
    V8_2 = DOT | TW_CPU_FP16,
    V8_6 = V8_2 | I8MM | TW_CPU_BF16 | TW_CPU_SVE | TW_CPU_SVE_I8MM | TW_CPU_SVE_BF16,
};

// ggml's own order of preference. The armv9.2 ones are built for SME, but hold none of its code.
static tw_ggml_plugin plugins[] = {
    {"armv9.2_2", V8_6 | TW_CPU_SVE2, NULL},
    {"armv9.2_1", V8_6 | TW_CPU_SVE2, NULL},
    {"armv8.6_2", V8_6 | TW_CPU_SVE2, NULL},
    {"armv8.6_1", V8_6, NULL},
    {"armv8.2_3", V8_2 | TW_CPU_SVE, NULL},
    {"armv8.2_2", V8_2, NULL},
    {"armv8.2_1", DOT, NULL},
    {"armv8.0_1", 0, NULL},
};

// The layout that ggml picks for a format where a plug-in has just these of dotprod and i8mm.
static const struct {
    enum ggml_type format;
    uint32_t features;
    tw_ggml_layout layout;
    const char *where;
} repacked[] = {
    {GGML_TYPE_Q4_0, DOT | I8MM, {8, 8}, "vl=256"},
    {GGML_TYPE_Q4_0, DOT | I8MM, {4, 8}, ""},
    {GGML_TYPE_Q8_0, DOT | I8MM, {4, 8}, ""},
    {GGML_TYPE_Q4_K, DOT | I8MM, {8, 8}, ""},
    {GGML_TYPE_Q5_K, DOT | I8MM, {8, 8}, ""},
    {GGML_TYPE_Q6_K, DOT | I8MM, {8, 8}, ""},
    {GGML_TYPE_Q4_0, DOT, {4, 4}, ""},
    {GGML_TYPE_Q8_0, DOT, {4, 4}, ""},
    {GGML_TYPE_Q4_K, DOT, {8, 4}, ""},
    {GGML_TYPE_Q5_K, DOT, {8, 4}, ""},
    {GGML_TYPE_Q6_K, DOT, {8, 4}, ""},
    {GGML_TYPE_Q4_0, 0, {4, 8}, ""},
    {GGML_TYPE_Q8_0, 0, {4, 8}, ""},
};

#define ROPE "rank=3 positions>0 base=100|10000|1000000"

static const struct {
    const char *name;
    const tw_op *op;
    tw_type type;
    const char *where;
} graphs[] = {
    {"soft_max", &tw_op_softmax, TW_F32, "beta=1"},
    {"norm", &tw_op_norm, TW_F32, "mode=layer statistics=no"},
    {"rms_norm", &tw_op_norm, TW_F32, "mode=rms"},
    {"rope_f32", &tw_op_rope, TW_F32, ROPE},
    {"rope_f16", &tw_op_rope, TW_F16, ROPE},
    {"flash_attn_f32", &tw_op_attention, TW_F32, "bias=no"}, // its bias would be f16
    {"flash_attn_f16", &tw_op_attention, TW_F16, ""},
};

enum {
    MAX_ENTRIES = TW_COUNT(plugins) * (2 * TW_COUNT(repacked) + GGML_TYPE_COUNT + TW_COUNT(graphs))
};

static struct {
    tw_kernel kernel;
    tw_ggml_entry entry;
    char name[64], where[256];
} slots[MAX_ENTRIES];
static const tw_kernel *table[MAX_ENTRIES];
static size_t count;

static tw_kernel *add(const tw_ggml_entry *entry, const char *name, const char *where) {
    __typeof__(*slots) *slot = &slots[count];
    (void)snprintf(slot->name, sizeof slot->name, "ggml_%s_%s", name, entry->plugin->name);
    (void)snprintf(slot->where, sizeof slot->where, "%s", where);
    slot->entry = *entry;
    slot->kernel = (tw_kernel){
        .name = slot->name,
        .features = entry->plugin->features,
        .where = slot->where,
        .user = &slot->entry,
    };
    table[count++] = &slot->kernel;
    return &slot->kernel;
}

static void add_product(const tw_ggml_entry *entry, const char *more) {
    static const char *const methods[] = {"vec_dot", "gemv", "gemm"};
    static const char *const rows[] = {"", "M=1", "M%4=0"};
    const tw_ggml_layout layout = entry->layout;
    char name[32], where[256];
    const int length =
        snprintf(name, sizeof name, "%s_%s", methods[entry->method], ggml_type_name(entry->format));
    if (entry->method != TW_GGML_VEC_DOT) {
        (void)snprintf(name + length, sizeof name - (size_t)length, "_%dx%d", layout.rows,
                       layout.run);
    }
    (void)snprintf(where, sizeof where, "%s dynamic=symmetric bias=no clamp=-inf,inf N%%%d=0 %s %s",
                   tw_ggml_format_keys(entry->format), layout.rows, rows[entry->method], more);
    tw_kernel *kernel = add(entry, name, where);
    kernel->op = &tw_op_block_matmul;
    kernel->types = TW_TYPE(TW_F32);
    tw_ggml_install_product(kernel);
}

static void add_plugin(tw_ggml_plugin *plugin) {
    for (size_t i = 0; i < TW_COUNT(repacked); i++) {
        if (repacked[i].features == (plugin->features & (DOT | I8MM))) {
            tw_ggml_entry entry = {plugin, repacked[i].format, TW_GGML_GEMV, repacked[i].layout};
            add_product(&entry, repacked[i].where);
            entry.method = TW_GGML_GEMM;
            add_product(&entry, repacked[i].where);
        }
    }
    for (enum ggml_type format = 0; format < GGML_TYPE_COUNT; format++) {
        if (tw_ggml_format_keys(format)) {
            add_product(&(tw_ggml_entry){plugin, format, TW_GGML_VEC_DOT, {1, 0}}, "");
        }
    }
    for (size_t i = 0; i < TW_COUNT(graphs); i++) {
        tw_kernel *kernel =
            add(&(tw_ggml_entry){.plugin = plugin}, graphs[i].name, graphs[i].where);
        kernel->op = graphs[i].op;
        kernel->types = TW_TYPE(graphs[i].type);
        tw_ggml_install_graph(kernel);
    }
}

int main(int argc, char **argv) {
    setenv("GGML_NO_BACKTRACE", "1", 1); // a failed assertion would start a debugger
    for (size_t i = 0; i < TW_COUNT(plugins); i++) {
        add_plugin(&plugins[i]);
    }
    return tw_runner_main(argc, argv, table, count);
}
