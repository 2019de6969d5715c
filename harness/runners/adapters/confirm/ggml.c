#define _GNU_SOURCE
#include "confirm.h"

#include <dlfcn.h>
#include <ggml-backend.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>

static ggml_backend_t start_backend(void) {
    Dl_info base;
    char path[PATH_MAX], folder[PATH_MAX];
    dladdr((void *)ggml_init, &base);
    snprintf(path, sizeof path, "%s", base.dli_fname);
    snprintf(folder, sizeof folder, "%s/ggml/backends1", dirname(path));
    ggml_backend_load_all_from_path(folder);
    return ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, NULL);
}

// Turns the first two elements of a head. Returns what then follows the output, which was 0.
static float past_the_output(ggml_backend_t backend, int head_size) {
    float in[5] = {7, 7, 7, 7, 7}, out[5] = {0};
    int32_t position = 0;
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, true});
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, head_size);
    struct ggml_tensor *positions = ggml_new_tensor_1d(context, GGML_TYPE_I32, 1);
    struct ggml_tensor *y = ggml_rope(context, x, positions, 2, GGML_ROPE_TYPE_NORMAL);
    x->data = in;
    positions->data = &position;
    y->data = out;
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, y);
    ggml_backend_graph_compute(backend, graph);
    ggml_free(context);
    return out[head_size];
}

int main(void) {
    ggml_backend_t backend = start_backend();
    if (!backend) {
        puts("found no CPU plug-in");
        return 2;
    }
    return confirm("ggml-rope-odd-head", past_the_output(backend, 3), 7, 0) +
               confirm("ggml-rope-odd-head", past_the_output(backend, 4), 0, 0) >
           0;
}
