// NHWC pooling with lanes along the channels. Predicates stand in for the tails, and for the ways
// of filling a register, that the NEON variants need. Regions are theirs, and so is the plan.
#include "plan.h"
#include "pool2d.h"

#include "common/sve.h"

typedef enum reduction { MAX_F32, MAX_F32_IGNORING_NAN, MAX_U8, MAX_S8, SUM_F32 } reduction;

#define AS_F32(x) svreinterpret_f32_u8(x)
#define AS_S8(x) svreinterpret_s8_u8(x)

TW_INLINE svuint8_t combine(reduction how, svbool_t inside, svuint8_t a, svuint8_t b) {
    switch (how) {
    case MAX_F32:
        return svreinterpret_u8(svmax_x(inside, AS_F32(a), AS_F32(b)));
    case MAX_F32_IGNORING_NAN:
        return svreinterpret_u8(svmaxnm_x(inside, AS_F32(a), AS_F32(b)));
    case MAX_U8:
        return svmax_x(inside, a, b);
    case MAX_S8:
        return svreinterpret_u8(svmax_x(inside, AS_S8(a), AS_S8(b)));
    default:
        return svreinterpret_u8(svadd_x(inside, AS_F32(a), AS_F32(b)));
    }
}

// A maximum has started at the lower limit.
TW_INLINE svuint8_t finish(reduction how, svbool_t inside, svuint8_t x, float multiplier,
                           svuint8_t low, svuint8_t high) {
    switch (how) {
    case MAX_U8:
        return svmin_x(inside, x, high);
    case MAX_S8:
        return svreinterpret_u8(svmin_x(inside, AS_S8(x), AS_S8(high)));
    case SUM_F32:
        x = combine(MAX_F32, inside, svreinterpret_u8(svmul_x(inside, AS_F32(x), multiplier)), low);
        return svreinterpret_u8(svmin_x(inside, AS_F32(x), AS_F32(high)));
    default:
        return svreinterpret_u8(svmin_x(inside, AS_F32(x), AS_F32(high)));
    }
}

// Pools `vectors` vectors, 1 or 4, of each pixel of a row of the region, from byte `offset` on.
TW_INLINE void pool_strip(reduction how, int vectors, const tw_pool_region *region,
                          const uint8_t *in, uint8_t *out, size_t offset, size_t bytes) {
    const svuint8_t low = svld1rq(svptrue_b8(), (const uint8_t *)&region->finish.low);
    const svuint8_t high = svld1rq(svptrue_b8(), (const uint8_t *)&region->finish.high);
    const float multiplier = vgetq_lane_f32(region->finish.multiplier, 0);
    const tw_pool_taps down = region->taps[TW_Y];
    const tw_pool_taps across = region->taps[TW_X];
    const tw_pool_axis pixels = region->axes[TW_X];
#define MASK(n) const svbool_t inside##n = tw_bytes_before(offset, n, bytes);
    TW_FOUR_TIMES(MASK)
    in += offset;
    out += offset;
    for (size_t left = pixels.count; left > 0; left--, in += pixels.in, out += pixels.out) {
#define START(n) svuint8_t y##n = how == SUM_F32 ? svdup_u8(0) : low;
        TW_FOUR_TIMES(START)
        const uint8_t *row = in;
        size_t rows = down.count;
        do {
            const uint8_t *tap = row;
            size_t taps = across.count;
            do {
#define ADD_TAP(n)                                                                                 \
    y##n = (n) < vectors ? combine(how, inside##n, y##n, svld1_vnum(inside##n, tap, n)) : y##n;
                TW_FOUR_TIMES(ADD_TAP)
                tap += across.step;
            } while (--taps > 0);
            row += down.step;
        } while (--rows > 0);
#define STORE(n)                                                                                   \
    if ((n) < vectors) {                                                                           \
        svst1_vnum(inside##n, out, n, finish(how, inside##n, y##n, multiplier, low, high));        \
    }
        TW_FOUR_TIMES(STORE)
    }
}

TW_INLINE void pool_region(reduction how, const tw_pool_region *region, size_t bytes) {
    const tw_pool_axis batches = region->axes[TW_POOL_BATCH];
    const tw_pool_axis rows = region->axes[TW_Y];
    for (size_t batch = 0; batch < batches.count; batch++) {
        for (size_t row = 0; row < rows.count; row++) {
            const uint8_t *in = region->in + batch * batches.in + row * rows.in;
            uint8_t *out = region->out + batch * batches.out + row * rows.out;
            size_t offset = 0;
            for (; offset + svcntb() < bytes; offset += 4 * svcntb()) {
                pool_strip(how, 4, region, in, out, offset, bytes);
            }
            if (offset < bytes) {
                pool_strip(how, 1, region, in, out, offset, bytes);
            }
        }
    }
}

static void pool(const tw_plan *plan, const tw_pool_region *region) {
    const tw_pool2d_params *params = &plan->problem.params.pool2d;
    const tw_type type = plan->problem.inputs[0].type;
    const size_t bytes = region->axes[TW_POOL_CHANNEL].count * tw_type_size(type);
    if (params->mode == TW_POOL_AVG) {
        pool_region(SUM_F32, region, bytes);
    } else if (type == TW_QU8) {
        pool_region(MAX_U8, region, bytes);
    } else if (type == TW_QS8) {
        pool_region(MAX_S8, region, bytes);
    } else if (params->nan == TW_NAN_IGNORE) {
        pool_region(MAX_F32_IGNORING_NAN, region, bytes);
    } else {
        pool_region(MAX_F32, region, bytes);
    }
}

static tw_status validate(const tw_problem *problem) {
    enum { CHANNELS = 3 };
    const tw_pool2d_params *params = &problem->params.pool2d;
    const tw_tensor *input = &problem->inputs[0];
    const tw_tensor *output = &problem->outputs[0];
    const size_t size = tw_type_size(input->type);
    if (params->layout != TW_NHWC || input->strides[CHANNELS] != size ||
        output->strides[CHANNELS] != size) {
        return tw_decline("the channels must be innermost and adjacent");
    }
    if (params->mode == TW_POOL_MAX) {
        return !params->indices && tw_same_encoding(input, output)
                   ? tw_ok()
                   : tw_decline("a maximum must have no indices, and keep its quantization");
    }
    return params->mode == TW_POOL_AVG && input->type == TW_F32
               ? tw_ok()
               : tw_decline("mode must be max, or avg in f32");
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_status status = tw_pool_configure(plan, state, NULL);
    ((tw_pool_state *)state)->pool_region = pool;
    return status;
}

// NEON unrolls small windows, and shares taps between overlapping ones.
static bool yields(const tw_problem *problem) {
    const tw_tensor *input = &problem->inputs[0];
    return tw_vectors_are_under(1024) || input->shape[3] * tw_type_size(input->type) < 512;
}

const tw_kernel tw_pool2d_channels_sve2 = {
    .name = "pool2d_channels_sve2",
    TW_POOL_KERNEL,
    .types = TW_TYPE(TW_F32) | TW_BYTE_TYPES,
    .features = TW_CPU_SVE | TW_CPU_SVE2,
    .validate = validate,
    .configure = configure,
    .yields = yields,
};
