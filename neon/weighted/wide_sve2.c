// Tiles of four rows by four vectors. Each row's next four words are repeated in every 128 bits of
// a register, where FMLA and SDOT can pick one by its index.
#include "weighted.h"
#include "wide.h"

#include "common/sve.h"

// Sums are kept as raw words, whichever type they have.
#define ADD_WORD(sum, weights, words, word)                                                        \
    (is_float ? svreinterpret_s32(svmla_lane(svreinterpret_f32(sum), svreinterpret_f32(weights),   \
                                             svreinterpret_f32(words), word))                      \
              : svdot_lane(sum, weights, words, word))

// Applies step(row, vector, ...) throughout a tile.
#define EACH_ROW(step, ...)                                                                        \
    step(0, __VA_ARGS__) step(1, __VA_ARGS__) step(2, __VA_ARGS__) step(3, __VA_ARGS__)
#define EACH_SUM(step) EACH_ROW(step, 0) EACH_ROW(step, 1) EACH_ROW(step, 2) EACH_ROW(step, 3)

// The compiler drops what lies outside `rows` by `vectors`, since nothing stores it.
TW_INLINE void multiply_tile(bool is_float, int rows, int vectors, const tw_wide_job *job,
                             size_t row, size_t panel) {
    const svbool_t all = svptrue_b8();
    const size_t step = job->row_bytes;
    const int8_t *input = (const int8_t *)job->rows + row * step;
#define POINT(v)                                                                                   \
    const int8_t *weights##v =                                                                     \
        (const int8_t *)job->panels + (panel + ((v) < vectors ? (v) : 0)) * job->panel_bytes;
    TW_FOUR_TIMES(POINT)
#define START(r, v) svint32_t sum##r##v = svreinterpret_s32(svld1(all, weights##v));
    EACH_SUM(START)
    for (const int8_t *end = input + step; input < end; input += 16) {
#define REPEAT(r) const svint8_t words##r = svld1rq(all, input + ((r) < rows ? (r) : 0) * step);
        TW_FOUR_TIMES(REPEAT)
#define ADD_ROW(r, v, word) sum##r##v = ADD_WORD(sum##r##v, loaded, words##r, word);
#define ADD_VECTOR(v, word)                                                                        \
    if ((v) < vectors) {                                                                           \
        const svint8_t loaded = svld1_vnum(all, weights##v, 1 + (word));                           \
        EACH_ROW(ADD_ROW, v, word)                                                                 \
    }
#define ADD_VECTORS(word)                                                                          \
    ADD_VECTOR(0, word) ADD_VECTOR(1, word) ADD_VECTOR(2, word) ADD_VECTOR(3, word)
        TW_FOUR_TIMES(ADD_VECTORS)
#define ADVANCE(v) weights##v += 4 * svcntb();
        TW_FOUR_TIMES(ADVANCE)
    }
    float *out = job->sums + row * TW_WIDE_PASS + panel * svcntw();
#define STORE(r, v)                                                                                \
    if ((r) < rows && (v) < vectors) {                                                             \
        svst1_vnum(all, out + (r)*TW_WIDE_PASS, v, svreinterpret_f32(sum##r##v));                  \
    }
    EACH_SUM(STORE)
}

TW_INLINE void multiply_panels(bool is_float, int vectors, const tw_wide_job *job, size_t panel) {
    size_t row = 0;
    for (; row + 4 <= job->count; row += 4) {
        multiply_tile(is_float, 4, vectors, job, row, panel);
    }
    for (; row < job->count; row++) {
        multiply_tile(is_float, 1, vectors, job, row, panel);
    }
}

TW_INLINE void multiply(bool is_float, const tw_wide_job *job) {
    const size_t panels = tw_count_parts(job->channels, svcntw());
    size_t panel = 0;
    for (; panel + 4 <= panels; panel += 4) {
        multiply_panels(is_float, 4, job, panel);
    }
    for (; panel < panels; panel++) {
        multiply_panels(is_float, 1, job, panel);
    }
}

static void multiply_f32(const tw_wide_job *job) {
    multiply(true, job);
}

static void multiply_s8(const tw_wide_job *job) {
    multiply(false, job);
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_wide_method method = {svcntw(), false, multiply_f32, multiply_s8};
    return tw_wide_configure(plan, state, &method);
}

static bool yields(const tw_problem *problem) {
    const size_t *weights = problem->inputs[1].shape;
    return tw_vectors_are_under(problem->inputs[0].shape[0] >= 4 ? 256 : 512) || weights[0] < 64 ||
           weights[1] < 64;
}

const tw_kernel tw_fully_connected_sve2 = {
    .name = "fully_connected_sve2",
    TW_WIDE_KERNEL,
    .features = TW_CPU_SVE | TW_CPU_SVE2,
    .configure = configure,
    .yields = yields,
};
