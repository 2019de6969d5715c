// Puts weights, bias and scales into the forms that the packers take.
#include "product.h"

#include <sys/mman.h>
#include <unistd.h>

enum { VALUES, BIAS, SCALES, OFFSETS, ARRAY_COUNT };

// Zeroed arrays that each end at a guard page, so that a packer cannot read past one unseen.
typedef struct arrays {
    void *at[ARRAY_COUNT];
    void *mapping;
    size_t size;
} arrays;

static bool map_arrays(arrays *own, const size_t sizes[ARRAY_COUNT]) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    own->size = 0;
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        own->size += tw_round_up_to(sizes[i], page) + page;
    }
    own->mapping =
        mmap(NULL, own->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (own->mapping == MAP_FAILED) {
        return false;
    }
    char *end = own->mapping;
    for (size_t i = 0; i < ARRAY_COUNT; i++, end += page) {
        end += tw_round_up_to(sizes[i], page);
        own->at[i] = sizes[i] > 0 ? end - sizes[i] : NULL;
        if (sizes[i] > 0 && mprotect(end, page, PROT_NONE) != 0) {
            munmap(own->mapping, own->size);
            return false;
        }
    }
    return true;
}

static float real_at(tw_type type, const void *element) {
    if (type == TW_F32) {
        return *(const float *)element;
    }
    const uint16_t bits = *(const uint16_t *)element;
    return type == TW_F16 ? kai_cast_f32_f16(bits) : kai_cast_f32_bf16(bits);
}

enum { Q4_0_LENGTH = 32, Q4_0_BYTES = 18 };

static size_t row_bytes(tw_kai_encoding encoding, tw_type type, size_t length) {
    switch (encoding) {
    case TW_KAI_SAME:
        return length * tw_type_size(type);
    case TW_KAI_WIDENED:
        return length * sizeof(float);
    case TW_KAI_Q4_0:
        return length / Q4_0_LENGTH * Q4_0_BYTES;
    default:
        return (length + 1) / 2;
    }
}

static void put(tw_kai_encoding encoding, tw_type type, uint8_t *row, size_t i,
                const void *weight) {
    const int nibble = *(const uint8_t *)weight % 16 ^ (encoding == TW_KAI_SIGNED_NIBBLES ? 0 : 8);
    switch (encoding) {
    case TW_KAI_SAME:
        memcpy(row + i * tw_type_size(type), weight, tw_type_size(type));
        break;
    case TW_KAI_WIDENED:
        ((float *)row)[i] = real_at(type, weight);
        break;
    case TW_KAI_Q4_0:
        row[i / Q4_0_LENGTH * Q4_0_BYTES + sizeof(uint16_t) + i % 16] |= nibble << (i / 16 % 2 * 4);
        break;
    default:
        row[i / 2] |= nibble << ((i + (encoding == TW_KAI_SWAPPED_NIBBLES)) % 2 * 4);
    }
}

static void put_values(const tw_plan *plan, const tw_kai_shape *shape, const char *from,
                       uint8_t *to, size_t stride) {
    const tw_kai_rhs_packer *packer = ((const tw_kai_product *)plan->kernel->user)->rhs;
    const tw_tensor *tensor = &plan->problem.inputs[1];
    const size_t size = tw_type_size(tensor->type);
    const bool transposed = packer->order == TW_KAI_KXN;
    for (size_t n = 0; n < shape->n; n++) {
        size_t k = 0;
        for (size_t tap = 0; tap < shape->taps; tap++) {
            const char *run = from + (n * shape->taps + tap) * tensor->strides[tensor->rank - 2];
            for (size_t i = 0; i < shape->k; i++, k++) {
                put(packer->encoding, tensor->type, to + (transposed ? k : n) * stride,
                    transposed ? n : k, run + i * size);
            }
        }
    }
}

static float block_value(const tw_plan *plan, const tw_buffers *buffers, size_t input, size_t n,
                         size_t block) {
    const char *row = tw_input_data(buffers, input);
    return ((const float *)(row + n * plan->problem.inputs[input].strides[0]))[block];
}

// Scales that are bf16 stay so, and f16 ones go into the blocks of values.
static void put_block_scales(const tw_plan *plan, const tw_buffers *buffers, const arrays *own) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const size_t *shape = plan->problem.inputs[TW_BLOCK_SCALES].shape;
    for (size_t i = 0; i < shape[0] * shape[1]; i++) {
        const float scale = block_value(plan, buffers, TW_BLOCK_SCALES, i / shape[1], i % shape[1]);
        if (!own->at[SCALES]) {
            ((uint16_t *)own->at[VALUES])[i * Q4_0_BYTES / 2] = kai_cast_f16_f32(scale);
        } else if (params->scales == TW_BF16) {
            uint32_t bits = 0;
            memcpy(&bits, &scale, sizeof bits);
            ((uint16_t *)own->at[SCALES])[i] = (uint16_t)(bits >> 16);
        } else {
            ((float *)own->at[SCALES])[i] = scale;
        }
        if (own->at[OFFSETS]) {
            ((float *)own->at[OFFSETS])[i] =
                block_value(plan, buffers, TW_BLOCK_OFFSETS, i / shape[1], i % shape[1]);
        }
    }
}

static size_t scale_bytes_per_row(const tw_problem *problem, tw_kai_encoding encoding) {
    if (problem->op != &tw_op_block_matmul) {
        return problem->inputs[1].type == TW_QS8 ? sizeof(float) : 0;
    }
    const tw_block_matmul_params *params = tw_params_of(problem);
    const size_t blocks = encoding == TW_KAI_Q4_0 ? 0 : problem->inputs[TW_BLOCK_SCALES].shape[1];
    return blocks * tw_type_size(params->scales);
}

tw_status tw_kai_pack_weights(const tw_plan *plan, const tw_kai_shape *shape,
                              const tw_buffers *buffers) {
    const tw_kai_rhs_packer *packer = ((const tw_kai_product *)plan->kernel->user)->rhs;
    const tw_problem *problem = &plan->problem;
    const tw_tensor *input = &problem->inputs[0], *values = input + 1, *bias = input + 2;
    const size_t n = shape->n, depth = shape->taps * shape->k;
    const bool is_blocked = problem->op == &tw_op_block_matmul;
    const bool transposed = packer->order == TW_KAI_KXN;
    const size_t bias_size = input->type == TW_F16 && !is_blocked ? 2 : 4;
    tw_kai_weights weights = {
        .stride = row_bytes(packer->encoding, values->type, transposed ? n : depth),
        .scale_stride = scale_bytes_per_row(problem, packer->encoding),
        .qsi8 = {.lhs_zero_point = 1, .scale_multiplier = 1},
        .qs4 = {1, packer->encoding == TW_KAI_SIGNED_NIBBLES ? 0 : 8},
    };
    const size_t sizes[ARRAY_COUNT] = {
        [VALUES] = weights.stride * (transposed ? depth : n),
        // Most packers for the other ops refuse a null bias.
        [BIAS] = bias->rank > 0 || !is_blocked ? n * bias_size : 0,
        [SCALES] = n * weights.scale_stride,
        [OFFSETS] = tw_tensor_count(&problem->inputs[TW_BLOCK_OFFSETS]) * sizeof(float),
    };
    arrays own;
    if (!map_arrays(&own, sizes)) {
        return tw_decline("out of memory");
    }

    put_values(plan, shape, buffers->inputs[1], own.at[VALUES], weights.stride);
    for (size_t i = 0; i < tw_tensor_count(bias); i++) {
        put(tw_type_size(bias->type) == bias_size ? TW_KAI_SAME : TW_KAI_WIDENED, bias->type,
            own.at[BIAS], i, (const char *)buffers->inputs[2] + i * bias->strides[0]);
    }
    if (is_blocked) {
        put_block_scales(plan, buffers, &own);
    } else if (values->type == TW_QS8) {
        const tw_quantization *own_q = &values->quantization;
        for (size_t i = 0; i < n; i++) {
            ((float *)own.at[SCALES])[i] =
                own_q->channel_scales ? own_q->channel_scales[i] : own_q->scale;
        }
        weights.qsi8.lhs_zero_point = input->quantization.zero_point;
        weights.qsi8.scale_multiplier =
            input->quantization.scale / problem->outputs[0].quantization.scale;
    }

    weights.values = own.at[VALUES];
    weights.bias = own.at[BIAS];
    weights.scales = own.at[SCALES];
    weights.offsets = own.at[OFFSETS];
    packer->pack(shape, &weights, buffers->packed);
    munmap(own.mapping, own.size);
    return tw_ok();
}
