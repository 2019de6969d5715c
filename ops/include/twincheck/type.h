// Element types. Each is a row of one table, and other code asks the row.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <twincheck/status.h>

TW_BEGIN_C

// The numbers are part of the runner protocol: append only.
typedef enum tw_type {
    TW_F32,
    TW_F16,
    TW_QU8,
    TW_QS8,
    TW_QS16,
    TW_S32,
    TW_BF16,
    TW_S8,
    TW_U8,
    TW_S16,
    TW_U16,
    TW_OPAQUE,
    TW_TYPE_COUNT,
} tw_type;

typedef enum tw_type_kind {
    TW_AS_FLOAT,      // as in IEEE 754
    TW_AS_ASYMMETRIC, // quantized, with a scale and a zero point
    TW_AS_SYMMETRIC,  // quantized, and the zero point is 0
    TW_AS_INTEGER,
    TW_AS_BYTES, // only the op knows what they mean
} tw_type_kind;

typedef struct tw_type_info {
    const char *name;
    uint8_t size;
    tw_type_kind kind;
    uint8_t fraction_bits; // of a float; the rest are its sign and exponent
    int32_t min, max;      // of the stored values of any other type
    const char *npy;       // NumPy's code for how it is stored
    const char *c;         // the C type that holds its bits
    const char *aliases;   // other names that a case line may use, separated by spaces
} tw_type_info;

// A row has the type, then the members of tw_type_info. `with` is passed on to each.
#define TW_TYPE_TABLE(ROW, with)                                                                   \
    ROW(with, TW_F32, "f32", 4, TW_AS_FLOAT, 23, INT32_MIN, INT32_MAX, "f4", "uint32_t",           \
        "float32 float fp32")                                                                      \
    ROW(with, TW_F16, "f16", 2, TW_AS_FLOAT, 10, INT32_MIN, INT32_MAX, "f2", "uint16_t",           \
        "float16 half fp16")                                                                       \
    ROW(with, TW_QU8, "qu8", 1, TW_AS_ASYMMETRIC, 0, 0, UINT8_MAX, "u1", "uint8_t",                \
        "uint8 u8 qasymm8 qasymmu8 quint8")                                                        \
    ROW(with, TW_QS8, "qs8", 1, TW_AS_ASYMMETRIC, 0, INT8_MIN, INT8_MAX, "i1", "int8_t",           \
        "int8 s8 qasymm8_signed qasymms8 qint8")                                                   \
    ROW(with, TW_QS16, "qs16", 2, TW_AS_SYMMETRIC, 0, INT16_MIN, INT16_MAX, "i2", "int16_t",       \
        "int16 s16 qsymm16 qsymms16")                                                              \
    ROW(with, TW_S32, "s32", 4, TW_AS_INTEGER, 0, INT32_MIN, INT32_MAX, "i4", "int32_t",           \
        "int32 signed32 i32")                                                                      \
    ROW(with, TW_BF16, "bf16", 2, TW_AS_FLOAT, 7, INT32_MIN, INT32_MAX, "u2", "uint16_t",          \
        "bfloat16")                                                                                \
    ROW(with, TW_S8, "s8", 1, TW_AS_INTEGER, 0, INT8_MIN, INT8_MAX, "i1", "int8_t", "int8 i8")     \
    ROW(with, TW_U8, "u8", 1, TW_AS_INTEGER, 0, 0, UINT8_MAX, "u1", "uint8_t", "uint8")            \
    ROW(with, TW_S16, "s16", 2, TW_AS_INTEGER, 0, INT16_MIN, INT16_MAX, "i2", "int16_t",           \
        "int16 i16")                                                                               \
    ROW(with, TW_U16, "u16", 2, TW_AS_INTEGER, 0, 0, UINT16_MAX, "u2", "uint16_t", "uint16")       \
    ROW(with, TW_OPAQUE, "opaque", 1, TW_AS_BYTES, 0, 0, UINT8_MAX, "u1", "uint8_t", "bytes")

// Sets of types, as bit masks. They never grow, so that no kernel gets a type that it has not met.
#define TW_TYPE(type) (1U << (type))
#define TW_FLOAT_TYPES (TW_TYPE(TW_F32) | TW_TYPE(TW_F16))
#define TW_BYTE_TYPES (TW_TYPE(TW_QU8) | TW_TYPE(TW_QS8))
#define TW_QUANTIZED_TYPES (TW_BYTE_TYPES | TW_TYPE(TW_QS16))
#define TW_REAL_TYPES (TW_FLOAT_TYPES | TW_QUANTIZED_TYPES)
#define TW_ALL_TYPES (TW_REAL_TYPES | TW_TYPE(TW_S32))
#define TW_F32_F16_BF16 (TW_FLOAT_TYPES | TW_TYPE(TW_BF16))
#define TW_REALS_AND_BF16 (TW_REAL_TYPES | TW_TYPE(TW_BF16))
#define TW_ALL_AND_BF16 (TW_ALL_TYPES | TW_TYPE(TW_BF16))

// Indexed by tw_type, and ended by a null.
extern const char *const tw_type_names[];

#define TW_TYPE_ROW(with, type, ...) {__VA_ARGS__},

// Inline, so that the row of a constant type costs nothing. An unknown type gets the first row.
static inline const tw_type_info *tw_type_row(tw_type type) {
    static const tw_type_info rows[TW_TYPE_COUNT] = {TW_TYPE_TABLE(TW_TYPE_ROW, 0)};
    return &rows[(unsigned)type < TW_TYPE_COUNT ? type : 0];
}

static inline size_t tw_type_size(tw_type type) {
    return tw_type_row(type)->size;
}

static inline bool tw_type_is_float(tw_type type) {
    return tw_type_row(type)->kind == TW_AS_FLOAT;
}

static inline bool tw_type_is_narrow_float(tw_type type) {
    return tw_type_is_float(type) && tw_type_size(type) < sizeof(float);
}

static inline bool tw_type_has_zero_point(tw_type type) {
    return tw_type_row(type)->kind == TW_AS_ASYMMETRIC;
}

static inline bool tw_type_is_quantized(tw_type type) {
    return tw_type_has_zero_point(type) || tw_type_row(type)->kind == TW_AS_SYMMETRIC;
}

// Whether its values stand for real numbers, and not for themselves.
static inline bool tw_type_is_real(tw_type type) {
    return tw_type_is_float(type) || tw_type_is_quantized(type);
}

// The range of stored values of a type that is not a float.
static inline int32_t tw_type_max(tw_type type) {
    return tw_type_row(type)->max;
}

static inline int32_t tw_type_min(tw_type type) {
    return tw_type_row(type)->min;
}

// Of a float type: the exponent of its largest power of two. That of its least normal is 1 minus
// it.
static inline int tw_type_max_exponent(tw_type type) {
    return (1 << (8 * tw_type_row(type)->size - tw_type_row(type)->fraction_bits - 2)) - 1;
}

TW_END_C
