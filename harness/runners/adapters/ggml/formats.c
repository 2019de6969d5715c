// Puts plain integers and scales into ggml's blocks, which no installed header describes.
#include "plugin.h"

#include <math.h>
#include <string.h>

// Some bits of each of a block's integers. They fill the lowest bits of `span` bytes, then the next
// higher ones, and go on to further bytes when those are full.
typedef struct plane {
    uint8_t at, bits, span;
} plane;

// Integers plus `bias`, as their low bits and any that remain.
typedef struct field {
    int bias;
    plane low, high;
} field;

typedef struct format {
    const char *keys;
    size_t scale_at; // an f16; with offsets, another follows it
    field weights;
} format;

#define SMALL " block=32 K%32=0 scales=f16 sub_scales=none dynamic_block=32 dynamic_scales=f16"
#define SUPER " super_block=256 K%256=0 dynamic_block=256 dynamic_scales=f32"

// clang-format off
static const format formats[GGML_TYPE_COUNT] = {
    [GGML_TYPE_Q4_0] = {"weights=s4 offsets=no" SMALL, 0, {8, {2, 4, 16}, {0}}},
    [GGML_TYPE_Q4_1] = {"weights=u4 offsets=yes" SMALL, 0, {0, {4, 4, 16}, {0}}},
    [GGML_TYPE_Q5_0] = {"weights=s5 offsets=no" SMALL, 0, {16, {6, 4, 16}, {2, 1, 1}}},
    [GGML_TYPE_Q5_1] = {"weights=u5 offsets=yes" SMALL, 0, {0, {8, 4, 16}, {4, 1, 1}}},
    [GGML_TYPE_Q8_0] = {"weights=s8 offsets=no" SMALL, 0, {0, {2, 8, 1}, {0}}},
    [GGML_TYPE_Q2_K] = {"weights=u2 block=16 sub_scales=u4 offsets=yes" SUPER, 80, {0, {16, 2, 32}, {0}}},
    [GGML_TYPE_Q3_K] = {"weights=s3 block=16 sub_scales=s6 offsets=no" SUPER, 108, {4, {32, 2, 32}, {0, 1, 32}}},
    [GGML_TYPE_Q4_K] = {"weights=u4 block=32 sub_scales=u6 offsets=yes" SUPER, 0, {0, {16, 4, 32}, {0}}},
    [GGML_TYPE_Q5_K] = {"weights=u5 block=32 sub_scales=u6 offsets=yes" SUPER, 0, {0, {48, 4, 32}, {16, 1, 32}}},
    [GGML_TYPE_Q6_K] = {"weights=s6 block=16 sub_scales=s8 offsets=no" SUPER, 208, {32, {0, 4, 64}, {128, 2, 32}}},
};
// clang-format on

const char *tw_ggml_format_keys(enum ggml_type type) {
    return formats[type].keys;
}

static void put_bits(uint8_t *block, plane where, size_t i, unsigned value) {
    if (where.bits > 0) {
        const size_t group = (size_t)where.span * 8 / where.bits;
        block[where.at + i / group * where.span + i % where.span] |=
            value % (1U << where.bits) << (i % group / where.span * where.bits);
    }
}

static void put(uint8_t *block, const field *where, size_t i, int integer) {
    const unsigned value = (unsigned)(integer + where->bias);
    put_bits(block, where->low, i, value);
    put_bits(block, where->high, i, value >> where->low.bits);
}

// The integers of the lower level, for the i-th part of a block.
static void put_sub_scale(enum ggml_type type, uint8_t *block, size_t i, int scale, int offset) {
    if (type == GGML_TYPE_Q2_K) {
        block[i] = (uint8_t)(scale | offset << 4);
    } else if (type == GGML_TYPE_Q3_K) {
        put(block, &(field){32, {96, 4, 8}, {104, 2, 4}}, i, scale);
    } else if (type == GGML_TYPE_Q6_K) {
        block[192 + i] = (uint8_t)scale;
    } else if (i < 4) {
        block[4 + i] = (uint8_t)scale;
        block[8 + i] = (uint8_t)offset;
    } else {
        block[i] |= scale / 16 << 6;
        block[4 + i] |= offset / 16 << 6;
        block[8 + i] = (uint8_t)(scale % 16 | offset % 16 << 4);
    }
}

static int quotient(float product, ggml_fp16_t factor) {
    return product != 0 ? (int)lrintf(product / ggml_fp16_to_fp32(factor)) : 0;
}

void tw_ggml_encode(enum ggml_type type, const tw_plan *plan, const tw_buffers *buffers,
                    void *blocks) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const size_t length = (size_t)ggml_blck_size(type), size = ggml_type_size(type);
    const size_t count = tw_tensor_count(&plan->problem.inputs[TW_BLOCK_INTEGERS]) / length;
    const size_t parts = length / params->block;
    const int8_t *integers = tw_input_data(buffers, TW_BLOCK_INTEGERS);
    const float *scales = tw_input_data(buffers, TW_BLOCK_SCALES);
    const float *offsets = tw_input_data(buffers, TW_BLOCK_OFFSETS);
    const ggml_fp16_t *upper = tw_input_data(buffers, TW_BLOCK_SUPER_SCALES);
    memset(blocks, 0, count * size);
    for (size_t b = 0; b < count; b++) {
        uint8_t *block = (uint8_t *)blocks + b * size;
        for (size_t i = 0; i < length; i++) {
            put(block, &formats[type].weights, i, integers[b * length + i]);
        }
        ggml_fp16_t pair[2];
        if (params->sub_scales == TW_ONE_LEVEL) {
            pair[0] = ggml_fp32_to_fp16(scales[b]);
            pair[1] = ggml_fp32_to_fp16(offsets ? offsets[b] : 0);
        } else {
            pair[0] = upper[2 * b];
            pair[1] = upper[2 * b + 1] ^ 0x8000; // ggml subtracts these offsets
            for (size_t i = 0; i < parts; i++) {
                put_sub_scale(type, block, i, quotient(scales[b * parts + i], upper[2 * b]),
                              offsets ? quotient(offsets[b * parts + i], upper[2 * b + 1]) : 0);
            }
        }
        memcpy(block + formats[type].scale_at, pair, (offsets ? 2 : 1) * sizeof *pair);
    }
}
