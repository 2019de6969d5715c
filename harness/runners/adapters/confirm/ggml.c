#include "confirm.h"

#include <dlfcn.h>
#include <ggml-backend.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

// Q6_K stores the weight 1 as 127/128, which makes its right result RIGHT_Q6 in place of DEPTH.
enum { DEPTH = 256, RIGHT_Q6 = 254, ROOM = 1 << 16 };

static ggml_backend_t backend;
static struct ggml_context *context;

// ggml picks the best plug-in for the CPU, from the folder beside its library.
static void start_backend(void) {
    Dl_info base;
    char path[PATH_MAX], folder[PATH_MAX];
    dladdr((void *)ggml_init, &base);
    snprintf(path, sizeof path, "%s", base.dli_fname);
    snprintf(folder, sizeof folder, "%s/ggml/backends1", dirname(path));
    ggml_backend_load_all_from_path(folder);
    backend = ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, NULL);
    context = ggml_init((struct ggml_init_params){1 << 22, NULL, true});
    if (!backend) {
        puts("found no CPU plug-in");
        exit(2);
    }
    // On one thread, which takes all rows at once.
    ggml_backend_reg_t plugin = ggml_backend_dev_backend_reg(ggml_backend_get_device(backend));
    ((ggml_backend_set_n_threads_t)ggml_backend_reg_get_proc_address(
        plugin, "ggml_backend_set_n_threads"))(backend, 1);
}

static struct ggml_tensor *matrix(enum ggml_type type, int columns, int rows, void *data) {
    struct ggml_tensor *made = ggml_new_tensor_2d(context, type, columns, rows);
    made->data = data;
    return made;
}

static float compute(struct ggml_tensor *result, size_t element) {
    float out[8] = {0};
    result->data = out;
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, result);
    ggml_backend_graph_compute(backend, graph);
    return out[element];
}

// Turns the first two elements of a head of sevens. Returns what then follows the output.
static float past_the_head(int size) {
    struct ggml_tensor *x = matrix(GGML_TYPE_F32, size, 1, (float[]){7, 7, 7, 7, 7});
    struct ggml_tensor *position = matrix(GGML_TYPE_I32, 1, 1, &(int32_t){0});
    return compute(ggml_rope(context, x, position, 2, GGML_ROPE_TYPE_NORMAL), (size_t)size);
}

// Activations in stripes of 0 and 2, times two rows of weights in stripes of -1 and 1, which end
// `slack` bytes before a guard page. Each result should be DEPTH, to the nearest integer.
static float product(enum ggml_type type, int rows, size_t slack) {
    static float signs[2 * DEPTH], stripes[2 * DEPTH];
    for (size_t i = 0; i < 2 * (size_t)DEPTH; i++) {
        signs[i] = i & 32 ? 1 : -1;
        stripes[i] = i & 32 ? 2 : 0;
    }
    char *pages = mmap(NULL, 2 * (size_t)ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, ROOM, PROT_READ | PROT_WRITE);
    char *weights = pages + ROOM - slack - 2 * ggml_row_size(type, DEPTH);
    ggml_quantize_chunk(type, signs, weights, 0, 2, DEPTH, NULL);
    return rintf(compute(ggml_mul_mat(context, matrix(type, DEPTH, 2, weights),
                                      matrix(GGML_TYPE_F32, DEPTH, rows, stripes)),
                         0));
}

static void read_past_q6_k(void) {
    product(GGML_TYPE_Q6_K, 2, 0);
}

static int at_256_bits(void) {
    return confirm("ggml-rope-odd-head", past_the_head(3), 7, 0) +
           confirm("ggml-rope-odd-head", past_the_head(4), 0, 0) +
           confirm_crash("ggml-q6-overread", read_past_q6_k, SIGSEGV) +
           confirm("ggml-q6-overread", product(GGML_TYPE_Q6_K, 2, 14), RIGHT_Q6, RIGHT_Q6) +
           confirm("ggml-q6-overread", product(GGML_TYPE_Q6_K, 1, 0), RIGHT_Q6, RIGHT_Q6) +
           confirm("ggml-sve-512", product(GGML_TYPE_Q4_K, 2, 64), DEPTH, DEPTH);
}

static int at_512_bits(void) {
    return confirm("ggml-sve-512", product(GGML_TYPE_Q4_K, 2, 64), 128, DEPTH) +
           confirm("ggml-sve-512", product(GGML_TYPE_Q6_K, 2, 64), 302, RIGHT_Q6) +
           confirm("ggml-sve-512", product(GGML_TYPE_Q4_K, 1, 64), DEPTH, DEPTH) +
           confirm("ggml-sve-512", product(GGML_TYPE_Q6_K, 1, 64), RIGHT_Q6, RIGHT_Q6);
}

static int at_1024_bits(void) {
    return confirm("ggml-sve-1024", product(GGML_TYPE_Q3_K, 1, 64), 0, DEPTH) +
           confirm("ggml-sve-1024", product(GGML_TYPE_Q5_K, 1, 64), DEPTH, DEPTH);
}

// A plug-in reads the vector length once, so each length has a process.
static int at_length(int bytes, int (*findings)(void)) {
    const pid_t child = fork();
    if (child == 0) {
        if ((prctl(PR_SVE_SET_VL, bytes) & PR_SVE_VL_LEN_MASK) != bytes) {
            printf("not run: the findings that need SVE at %d bits\n", 8 * bytes);
            exit(0);
        }
        start_backend();
        exit(findings());
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status != 0;
}

int main(void) {
    return at_length(32, at_256_bits) + at_length(64, at_512_bits) + at_length(128, at_1024_bits) >
           0;
}
