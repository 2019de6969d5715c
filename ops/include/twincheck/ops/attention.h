// softmax(scale * query * transposed key + bias) * value, for each head. See docs/ops.md.
#pragma once

#include <twincheck/op.h>

TW_BEGIN_C

// The inputs. The bias and the mask are optional, and broadcast to batch x heads x queries x keys.
enum {
    TW_ATTENTION_QUERY,
    TW_ATTENTION_KEY,
    TW_ATTENTION_VALUE,
    TW_ATTENTION_BIAS, // added to the scores; -inf hides a key
    TW_ATTENTION_MASK, // u8: 0 hides a key, and 1 leaves it
};

// A causal query sees the keys up to its own place.
typedef enum tw_causal {
    TW_NOT_CAUSAL,
    TW_CAUSAL_TOP_LEFT,     // the first query stands at the first key
    TW_CAUSAL_BOTTOM_RIGHT, // the last query stands at the last key
} tw_causal;

// What a query gives that sees no key.
typedef enum tw_unattended { TW_UNATTENDED_ZERO, TW_UNATTENDED_ANY } tw_unattended;

typedef struct tw_attention_params {
    size_t heads;  // of the query, at rank 3; 1 at rank 4, whose shape has them
    float scale;   // 0 means 1 / sqrt(depth)
    float softcap; // if not 0, a score becomes softcap * tanh(score / softcap) before the bias
    tw_causal causal;
    tw_unattended empty;
} tw_attention_params;

extern const tw_op tw_op_attention;

// Query, key, value and output are batch x heads x length x depth at rank 4, and
// batch x length x (heads * depth) at rank 3.
typedef struct tw_attention_sizes {
    size_t batch;
    size_t heads, key_heads; // heads / key_heads neighbouring heads share a key head
    size_t queries, keys;
    size_t depth, value_depth;
} tw_attention_sizes;

// A size that an invalid problem leaves open is 0.
tw_attention_sizes tw_attention_sizes_of(const tw_problem *problem);

TW_END_C
