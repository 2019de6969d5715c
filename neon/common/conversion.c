#include "conversion.h"

#include "group.h"

TW_INLINE void convert(tw_type from, tw_type to, const tw_conversion *how, const tw_span *span) {
    const int16x8_t from_zero_point = vdupq_n_s16(how->from_zero_point);
    const int16x8_t to_zero_point = vdupq_n_s16(how->to_zero_point);
    const float factor = how->factor;
    const bool scales = tw_type_is_quantized(from) || tw_type_is_quantized(to);
    for (tw_span at = *span; at.groups > 0; tw_span_next(&at, from, to)) {
        const float32x4x4_t x = tw_load_group(from, at.inputs[0], from_zero_point);
        tw_store_group(to, at.output, scales ? tw_scale_group(x, factor) : x, to_zero_point);
    }
}

TW_INLINE void convert_from(tw_type from, const tw_conversion *how, const tw_span *span) {
    if (how->to == TW_F32) {
        convert(from, TW_F32, how, span);
    } else if (how->to == TW_F16) {
        convert(from, TW_F16, how, span);
    } else if (how->to == TW_BF16) {
        convert(from, TW_BF16, how, span);
    } else if (how->to == TW_QU8) {
        convert(from, TW_QU8, how, span);
    } else if (how->to == TW_QS8) {
        convert(from, TW_QS8, how, span);
    } else {
        convert(from, TW_QS16, how, span);
    }
}

static void from_f32(const void *state, const tw_span *span) {
    convert_from(TW_F32, state, span);
}

static void from_f16(const void *state, const tw_span *span) {
    convert_from(TW_F16, state, span);
}

static void from_bf16(const void *state, const tw_span *span) {
    convert_from(TW_BF16, state, span);
}

static void from_qu8(const void *state, const tw_span *span) {
    convert_from(TW_QU8, state, span);
}

static void from_qs8(const void *state, const tw_span *span) {
    convert_from(TW_QS8, state, span);
}

static void from_qs16(const void *state, const tw_span *span) {
    convert_from(TW_QS16, state, span);
}

tw_conversion tw_conversion_between(const tw_tensor *from, const tw_tensor *to) {
    static tw_span_fn *const spans[] = {
        [TW_F32] = from_f32, [TW_F16] = from_f16, [TW_BF16] = from_bf16,
        [TW_QU8] = from_qu8, [TW_QS8] = from_qs8, [TW_QS16] = from_qs16,
    };
    return (tw_conversion){
        .map.span = spans[from->type],
        .to = to->type,
        .factor = tw_scale_of(from) / tw_scale_of(to),
        .from_zero_point = vgetq_lane_s16(tw_zero_point_of(from), 0),
        .to_zero_point = vgetq_lane_s16(tw_zero_point_of(to), 0),
    };
}

static const tw_tensor plain_f32 = {.type = TW_F32};

tw_conversion tw_conversion_to_f32(const tw_tensor *from) {
    return tw_conversion_between(from, &plain_f32);
}

tw_conversion tw_conversion_from_f32(const tw_tensor *to) {
    return tw_conversion_between(&plain_f32, to);
}
