#include <string.h>
#include <twincheck/tensor.h>

#define NAME(with, type, name, ...) [type] = name,
const char *const tw_type_names[TW_TYPE_COUNT + 1] = {TW_TYPE_TABLE(NAME, 0)};

// Sizes saturate, so that an overflow survives until tw_tensor_check sees it.
static size_t saturating_product(size_t a, size_t b) {
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static size_t saturating_sum(size_t a, size_t b) {
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

tw_tensor tw_dense_tensor(tw_type type, uint32_t rank, const size_t *shape) {
    tw_tensor tensor = {.type = type, .rank = rank};
    if (rank <= TW_MAX_RANK) {
        memcpy(tensor.shape, shape, rank * sizeof *shape);
        tw_tensor_make_dense(&tensor);
    }
    return tensor;
}

void tw_tensor_make_dense(tw_tensor *tensor) {
    static const size_t no_gaps[TW_MAX_RANK];
    tw_tensor_set_gaps(tensor, no_gaps);
}

void tw_tensor_set_gaps(tw_tensor *tensor, const size_t gaps[TW_MAX_RANK]) {
    const size_t element = tw_type_size(tensor->type);
    size_t inner = element;
    for (uint32_t axis = tensor->rank; axis-- > 0;) {
        tensor->strides[axis] = saturating_sum(inner, saturating_product(gaps[axis], element));
        inner = saturating_product(tensor->strides[axis], tensor->shape[axis]);
    }
}

size_t tw_tensor_span(const tw_tensor *tensor) {
    if (tw_tensor_count(tensor) == 0) {
        return 0;
    }
    size_t span = tw_type_size(tensor->type);
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        span = saturating_sum(span,
                              saturating_product(tensor->shape[axis] - 1, tensor->strides[axis]));
    }
    return span;
}

bool tw_tensor_is_dense(const tw_tensor *tensor) {
    return tw_tensor_span(tensor) == tw_tensor_count(tensor) * tw_type_size(tensor->type);
}

bool tw_same_shape(const tw_tensor *a, const tw_tensor *b) {
    bool same = a->rank == b->rank;
    for (uint32_t axis = 0; same && axis < a->rank; axis++) {
        same = a->shape[axis] == b->shape[axis];
    }
    return same;
}

// Shapes line up at the innermost axis, and a missing axis counts as 1.
static size_t extent_from_inside(const tw_tensor *tensor, uint32_t depth) {
    return depth < tensor->rank ? tensor->shape[tensor->rank - 1 - depth] : 1;
}

bool tw_broadcast_shapes(const tw_tensor *a, const tw_tensor *b, tw_tensor *both) {
    both->rank = a->rank > b->rank ? a->rank : b->rank;
    for (uint32_t depth = 0; depth < both->rank; depth++) {
        const size_t first = extent_from_inside(a, depth);
        const size_t second = extent_from_inside(b, depth);
        if (first != second && first != 1 && second != 1) {
            return false;
        }
        both->shape[both->rank - 1 - depth] = first == 1 ? second : first;
    }
    return true;
}

bool tw_same_encoding(const tw_tensor *a, const tw_tensor *b) {
    return a->type == b->type && (!tw_type_is_quantized(a->type) ||
                                  (a->quantization.scale == b->quantization.scale &&
                                   a->quantization.zero_point == b->quantization.zero_point));
}

static tw_status check_strides(const tw_tensor *tensor) {
    const size_t element = tw_type_size(tensor->type);
    size_t inner = element;
    for (uint32_t axis = tensor->rank; axis-- > 0;) {
        const size_t stride = tensor->strides[axis];
        if (tensor->shape[axis] == 1) {
            continue;
        }
        if (stride < inner) {
            return tw_invalid("a stride is smaller than the axes inside it");
        }
        inner = saturating_sum(inner, saturating_product(tensor->shape[axis] - 1, stride));
        if (inner > PTRDIFF_MAX) {
            return tw_invalid("a tensor is larger than the address space");
        }
        if ((stride & (element - 1)) != 0) {
            return tw_invalid("a stride is not a multiple of the element size");
        }
    }
    return tw_ok();
}

static tw_status check_quantization(const tw_tensor *tensor) {
    const tw_quantization *quantization = &tensor->quantization;
    const bool per_channel = quantization->channel_scales != NULL;
    const float *scales = per_channel ? quantization->channel_scales : &quantization->scale;
    for (size_t i = 0; i < (per_channel ? tensor->shape[0] : 1); i++) {
        if (!(scales[i] >= TW_MIN_SCALE && scales[i] <= TW_MAX_SCALE)) {
            return tw_invalid("a quantized tensor needs a scale from 2^-30 to 2^30");
        }
    }
    if (!tw_type_has_zero_point(tensor->type) && quantization->zero_point != 0) {
        return tw_invalid("the type is symmetric: its zero point must be 0");
    }
    if (quantization->zero_point < tw_type_min(tensor->type) ||
        quantization->zero_point > tw_type_max(tensor->type)) {
        return tw_invalid("a zero point must be a value that the type can store");
    }
    return tw_ok();
}

tw_status tw_tensor_check(const tw_tensor *tensor) {
    if ((unsigned)tensor->type >= TW_TYPE_COUNT) {
        return tw_invalid("unknown element type");
    }
    if (tensor->rank < 1 || tensor->rank > TW_MAX_RANK) {
        return tw_invalid("a tensor must have rank 1 to 6");
    }
    const tw_status status = tw_tensor_count(tensor) > 0 ? check_strides(tensor) : tw_ok();
    if (tw_failed(status) || !tw_type_is_quantized(tensor->type)) {
        return status;
    }
    return check_quantization(tensor);
}
