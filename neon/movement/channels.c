// Between planes and pixels of 2 to 4 channels, with the structure loads and stores.
#include "common/specialize.h"
#include "transpose.h"

#include <arm_neon.h>

enum { MOST_CHANNELS = 4, BATCH = 8 }; // a batch is so many vectors of each channel

// A unit may be several smaller elements, and so lie at any address. The structure loads and stores
// allow that; a typed LD1 is a plain dereference to gcc, and does not.
#define LOAD_AS(type, load)                                                                        \
    do {                                                                                           \
        const type loaded = load((const void *)in);                                                \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < TW_COUNT(loaded.val); i++) {                \
            planes[i] = (uint8x16_t)loaded.val[i];                                                 \
        }                                                                                          \
    } while (0)

#define STORE_AS(type, store)                                                                      \
    do {                                                                                           \
        type planes;                                                                               \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < TW_COUNT(planes.val); i++) {                \
            planes.val[i] = (__typeof__(planes.val[i]))vld1q_u8(in + i * stride);                  \
        }                                                                                          \
        store((void *)out, planes);                                                                \
    } while (0)

#define FORMAT(unit, channels) ((unit)*8 + (channels))

// Splits a vector's worth of pixels into a vector per channel.
TW_INLINE void load_pixels(uint8x16_t *planes, const uint8_t *in, size_t format) {
    switch (format) {
    case FORMAT(1, 2):
        LOAD_AS(uint8x16x2_t, vld2q_u8);
        break;
    case FORMAT(1, 3):
        LOAD_AS(uint8x16x3_t, vld3q_u8);
        break;
    case FORMAT(1, 4):
        LOAD_AS(uint8x16x4_t, vld4q_u8);
        break;
    case FORMAT(2, 2):
        LOAD_AS(uint16x8x2_t, vld2q_u16);
        break;
    case FORMAT(2, 3):
        LOAD_AS(uint16x8x3_t, vld3q_u16);
        break;
    case FORMAT(2, 4):
        LOAD_AS(uint16x8x4_t, vld4q_u16);
        break;
    case FORMAT(4, 2):
        LOAD_AS(uint32x4x2_t, vld2q_u32);
        break;
    case FORMAT(4, 3):
        LOAD_AS(uint32x4x3_t, vld3q_u32);
        break;
    default:
        LOAD_AS(uint32x4x4_t, vld4q_u32);
    }
}

// Merges a vector from each of the planes, which lie `stride` bytes apart.
TW_INLINE void store_pixels(const uint8_t *in, size_t stride, uint8_t *out, size_t format) {
    switch (format) {
    case FORMAT(1, 2):
        STORE_AS(uint8x16x2_t, vst2q_u8);
        break;
    case FORMAT(1, 3):
        STORE_AS(uint8x16x3_t, vst3q_u8);
        break;
    case FORMAT(1, 4):
        STORE_AS(uint8x16x4_t, vst4q_u8);
        break;
    case FORMAT(2, 2):
        STORE_AS(uint16x8x2_t, vst2q_u16);
        break;
    case FORMAT(2, 3):
        STORE_AS(uint16x8x3_t, vst3q_u16);
        break;
    case FORMAT(2, 4):
        STORE_AS(uint16x8x4_t, vst4q_u16);
        break;
    case FORMAT(4, 2):
        STORE_AS(uint32x4x2_t, vst2q_u32);
        break;
    case FORMAT(4, 3):
        STORE_AS(uint32x4x3_t, vst3q_u32);
        break;
    default:
        STORE_AS(uint32x4x4_t, vst4q_u32);
    }
}

typedef struct job {
    const uint8_t *in;
    uint8_t *out;
    size_t size;   // bytes in a plane
    size_t stride; // bytes between planes
    bool interleaves;
} job;

TW_INLINE void interleave_vectors(job *work, size_t unit, size_t channels, size_t vectors) {
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; i++) {
        store_pixels(work->in + i * TW_VECTOR, work->stride, work->out, FORMAT(unit, channels));
        TW_STEP(work->out, channels * TW_VECTOR);
    }
    work->in += vectors * TW_VECTOR;
}

// One load at a time: gcc copies the result of one that is still needed after the next.
TW_INLINE void deinterleave_vectors(job *work, size_t unit, size_t channels, size_t vectors) {
    uint8_t *planes[MOST_CHANNELS];
#pragma GCC unroll 4
    for (size_t channel = 0; channel < channels; channel++) {
        planes[channel] = work->out + channel * work->stride;
        TW_HIDE(planes[channel]);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; i++) {
        uint8x16_t split[MOST_CHANNELS];
        load_pixels(split, work->in, FORMAT(unit, channels));
        TW_STEP(work->in, channels * TW_VECTOR);
#pragma GCC unroll 4
        for (size_t channel = 0; channel < channels; channel++) {
            vst1q_u8(planes[channel], split[channel]);
            TW_STEP(planes[channel], TW_VECTOR);
        }
    }
    work->out = planes[0];
}

TW_INLINE void move_vectors(job *work, size_t unit, size_t channels, size_t vectors) {
    if (work->interleaves) {
        interleave_vectors(work, unit, channels, vectors);
    } else {
        deinterleave_vectors(work, unit, channels, vectors);
    }
}

TW_INLINE void move_pixels(job work, size_t unit, size_t channels) {
    for (size_t batches = work.size / TW_VECTOR / BATCH; batches > 0; batches--) {
        move_vectors(&work, unit, channels, BATCH);
    }
    for (size_t vectors = work.size / TW_VECTOR % BATCH; vectors > 0; vectors--) {
        move_vectors(&work, unit, channels, 1);
    }
    if (work.size % TW_VECTOR != 0) {
        const size_t overlap = TW_VECTOR - work.size % TW_VECTOR;
        work.in -= overlap * (work.interleaves ? 1 : channels);
        work.out -= overlap * (work.interleaves ? channels : 1);
        move_vectors(&work, unit, channels, 1);
    }
}

TW_INLINE void by_channels(job work, size_t unit, size_t channels) {
    if (channels == 2) {
        move_pixels(work, unit, 2);
    } else if (channels == 3) {
        move_pixels(work, unit, 3);
    } else {
        move_pixels(work, unit, 4);
    }
}

TW_INLINE void by_unit(job work, size_t unit, size_t channels) {
    if (unit == 1) {
        by_channels(work, 1, channels);
    } else if (unit == 2) {
        by_channels(work, 2, channels);
    } else {
        by_channels(work, 4, channels);
    }
}

void tw_interleave(const uint8_t *in, uint8_t *out, const tw_matrix *matrix, size_t unit) {
    const job work = {in, out, matrix->columns * unit, matrix->in_stride, .interleaves = true};
    by_unit(work, unit, matrix->rows);
}

void tw_deinterleave(const uint8_t *in, uint8_t *out, const tw_matrix *matrix, size_t unit) {
    const job work = {in, out, matrix->rows * unit, matrix->out_stride, .interleaves = false};
    by_unit(work, unit, matrix->columns);
}
