#include "c_text.h"

#include "cases/stored.h"

#include <inttypes.h>

static const char *const checks[] = {
    "/* Dense, with the outermost axis first. */",
    "struct tw_golden_tensor {",
    "    enum tw_golden_type type;",
    "    size_t rank, shape[6], count;",
    "    float scale;",
    "    int32_t zero_point;",
    "    const float *channel_scales; /* null, or one for each index of axis 0 */",
    "    const void *data;            /* an input, or the expected output */",
    "    /* Outputs only. The flushed range and `also` may be null. */",
    "    const void *lowest, *highest, *flushed_lowest, *flushed_highest;",
    "    const uint8_t *also; /* 1: any NaN is right too; 2: either zero is */",
    "    size_t other_count;  /* further ranges, each for the element that it names, in order */",
    "    const int32_t *other_elements;",
    "    const void *other_lowest, *other_highest;",
    "};",
    "",
    "struct tw_golden_vector {",
    "    const char *name, *case_line, *op;",
    "    const void *params; /* a struct tw_golden_OP; null if the op has no parameters */",
    "    size_t input_count, output_count;",
    "    struct tw_golden_tensor inputs[8], outputs[4]; /* an absent one has rank 0 */",
    "};",
    "",
    "/* Numbers the values of a type in order: -0 is -1, and NaNs lie beyond the infinities. */",
    "static inline int32_t tw_golden_ordinal(enum tw_golden_type type, const void *data,",
    "                                        size_t i) {",
    "    const int size = tw_golden_types[type].size;",
    "    const uint32_t sign = (uint32_t)1 << (8 * size - 1);",
    "    union { uint32_t word; uint16_t half; unsigned char bytes[4]; } value;",
    "    uint32_t bits;",
    "    int byte;",
    "    /* Bytes may alias any type; volatile keeps a compiler from calling memcpy. */",
    "    for (byte = 0; byte < size; byte++) {",
    "        value.bytes[byte] = ((const volatile unsigned char *)data + i * (size_t)size)[byte];",
    "    }",
    "    bits = size == 4 ? value.word : size == 2 ? value.half : value.bytes[0];",
    "    if (!tw_golden_types[type].is_signed || bits < sign) {",
    "        return (int32_t)bits;",
    "    }",
    "    if (tw_golden_types[type].infinity != 0) {",
    "        return -1 - (int32_t)(bits - sign);",
    "    }",
    "    return -1 - (int32_t)(~bits & (sign - 1));",
    "}",
    "",
    "static inline int tw_golden_accepts(const struct tw_golden_tensor *t, const void *data,",
    "                                    size_t i) {",
    "    const int32_t value = tw_golden_ordinal(t->type, data, i);",
    "    const int32_t infinity = tw_golden_types[t->type].infinity;",
    "    const unsigned also = t->also ? t->also[i] : 0u;",
    "    size_t n;",
    "    for (n = 0; n < t->other_count && (size_t)t->other_elements[n] <= i; n++) {",
    "        if ((size_t)t->other_elements[n] == i &&",
    "            value >= tw_golden_ordinal(t->type, t->other_lowest, n) &&",
    "            value <= tw_golden_ordinal(t->type, t->other_highest, n)) {",
    "            return 1;",
    "        }",
    "    }",
    "    return (value >= tw_golden_ordinal(t->type, t->lowest, i) &&",
    "            value <= tw_golden_ordinal(t->type, t->highest, i)) ||",
    "           (t->flushed_lowest && value >= tw_golden_ordinal(t->type, t->flushed_lowest, i) &&",
    "            value <= tw_golden_ordinal(t->type, t->flushed_highest, i)) ||",
    "           ((also & 1u) && (value > infinity || value < -1 - infinity)) ||",
    "           ((also & 2u) && (value == 0 || value == -1));",
    "}",
    "",
    "/* Counts the wrong elements. `first`, unless it is null, gets the index of the first. */",
    "static inline size_t tw_golden_check(const struct tw_golden_tensor *output, const void *data,",
    "                                     size_t *first) {",
    "    size_t wrong = 0, i;",
    "    for (i = 0; i < output->count; i++) {",
    "        if (!tw_golden_accepts(output, data, i) && wrong++ == 0 && first) {",
    "            *first = i;",
    "        }",
    "    }",
    "    return wrong;",
    "}",
    "#endif",
};

static void put_types(FILE *stream) {
    fputs("/* Floats are held as their bits, in uint32_t or uint16_t. */\nenum tw_golden_type {\n",
          stream);
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        fputs("    TW_GOLDEN_", stream);
        tw_put_upper(stream, tw_type_names[type]);
        fputs(",\n", stream);
    }
    fputs("};\nstatic const struct { int size, is_signed; int32_t infinity; } tw_golden_types[] = "
          "{\n",
          stream);
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        fprintf(stream, "    {%zu, %d, %#" PRIx32 "},\n", tw_type_size(type), tw_type_min(type) < 0,
                tw_type_is_float(type) ? tw_infinity_bits(type) : 0);
    }
    fputs("};\n\n", stream);
}

void tw_put_c_preamble(FILE *stream) {
    fputs("#ifndef TW_GOLDEN_FORMAT\n#define TW_GOLDEN_FORMAT 1\n\n"
          "#include <stddef.h>\n#include <stdint.h>\n\n",
          stream);
    put_types(stream);
    for (size_t i = 0; i < TW_COUNT(checks); i++) {
        fprintf(stream, "%s\n", checks[i]);
    }
}
