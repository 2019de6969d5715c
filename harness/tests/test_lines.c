// Case lines: what people type, what is refused, and the data that a line stands for.
#include "unit.h"

#include "cases/data.h"

#include <stdlib.h>
#include <string.h>

#define TWO_WEIGHTS "block_matmul type=f32 shape=1x2 shape1=1x2 "

static void typed_forms_mean_the_clean_line(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"FLOOR\tShape = 1X7X9  Type=Float32 # why", "floor type=f32 shape=1x7x9"},
        {"floor shape=1, 7, 9\xc2\xa0type=half", "floor type=f16 shape=1x7x9"},
        {"copy type=QASYMM8_SIGNED shape=2 in_q=0.50,-0 out_q=.5,0",
         "copy type=qs8 shape=2 in_q=0.5,0"},
        {"pool2d window=3 pad=0 layout=nchw mode=max shape=1x1x3x3 type=f32 indices=true",
         "pool2d type=f32 shape=1x1x3x3 mode=max layout=nchw window=3x3 indices=yes"},
        {"fill type=uint8 shape=2 in_q=2,3 value=0.1", "fill type=qu8 shape=2 out_q=2,3 value=0.1"},
        {"fill type=s32 shape=2 value=16777217", "fill type=s32 shape=2 value=16777217"},
        {"fill type=f32 shape=2 value=16777217", "fill type=f32 shape=2 value=16777216"},
        {"activation type=f32 shape=1 fn=elu", "activation type=f32 shape=1 fn=elu a=1"},
        {"copy type=f32 shape=5 in=-0,-inf,nan,NaN:0x7FA00000,1e-45",
         "copy type=f32 shape=5 in=-0,-inf,nan,nan:0x7fa00000,1e-45"},
        {"copy type=f16 shape=20 in=0.1,65504*19", "copy type=f16 shape=20 in=0.1,65504*19"},
        {"reduce type=f32 shape=2 mode=sum axes=all", "reduce type=f32 shape=2 mode=sum"},
        {"reduce type=f32 shape=2 mode=sum axes=0", "reduce type=f32 shape=2 mode=sum axes=0"},
        {"block_matmul type=f32 shape=1x4 shape1=2x4 weights=u4 block=row scales=half "
         "dynamic=symmetric dynamic_block=TENSOR",
         "block_matmul type=f32 shape=1x4 shape1=2x4 weights=u4 scales=f16 dynamic=symmetric "
         "dynamic_block=tensor"},
        {TWO_WEIGHTS "weights=s4 block=1 sub_scales=s6 in1=-8,7 in3=-16,15.5 in5=0.5,0",
         TWO_WEIGHTS "weights=s4 block=1 sub_scales=s6 in1=-8,7 in3=-16,15.5 in5=0.5,0"},
        {"floor type=f32 shape=1 tolerance=strict seed=18446744073709551615",
         "floor type=f32 shape=1 tolerance=strict seed=18446744073709551615"},
    };
    for (size_t i = 0; i < TW_COUNT(pairs); i++) {
        tw_case c = tw_test_case(pairs[i][0]);
        char *line = tw_case_line(&c);
        assert_string_equal(line, pairs[i][1]);
        free(line);
        tw_case_free(&c);
    }
}

static void refusals_name_the_cause(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"flor type=f32 shape=1", "did you mean floor?"},
        {"floor type=f32 shpae=1", "no key 'shpae'; did you mean shape?"},
        {"floor type=f64 shape=1", "type=f64: expected f32, f16 or bf16"},
        {"fully_connected type=f32 shape=1x4 shape1=4x1", "N, K; the nearest that does is 4x4"},
        {"floor type=qu8 shape=1", "the op does not have this type"},
        {"floor type=f32", "needs the key shape"},
        {"floor type=f32 shape=1 shape=2", "shape is given twice"},
        {"floor type=f32 shape=1 oops", "found 'oops'; expected KEY=VALUE"},
        {"floor type=f32 shape=2x-1", "shape=2x-1: expected"},
        {"floor type=f32 shape=2 in=1", "found 1 values; expected 2"},
        {"floor type=f32 shape=1 in=1,5", "decimal comma"},
        {"floor type=f16 shape=1 in=70000", "fits f16"},
        {"floor type=f32 shape=1 in=nan:0x1", "nan:0xBITS"},
        {"floor type=f32 shape=1 in_q=1,0", "not quantized"},
        {"floor type=f32 shape=2x2 gap=1", "one number for each"},
        {"floor type=f32 shape=2 split=1,1", "split needs pairs"},
        {"norm type=f32 shape=2 mode=rms in_place=in split=0,1", "in place only without split"},
        {"reduce type=f32 shape=2 mode=sum axes=none", "axes=none: expected"},
        {"floor type=f32 shape=2 ulp=-1", "not negative"},
        {"activation type=f32 shape=1 fn=elu a=0,5", "decimal comma"},
        {"copy type=qu8 shape=1", "needs the key in_q"},
        {"fill type=qu8 shape=1 value=1", "needs the key out_q"},
        {"convert type=f32 shape=1 out_type=qs8", "needs the key out_q"},
        {"copy type=qu8 shape=1 in_q=0,5,10", "decimal comma"},
        {"copy type=qu8 shape=1 in_q=1e-10,0", "from 2^-30 to 2^30"},
        {"copy type=qu8 shape=1 in_q=1,0 in=256", "from 0 to 255"},
        {"copy type=qu8 shape=1 in_q=1,0 out_q=2,0", "out_q must equal in_q"},
        {"copy type=qs16 shape=1 in_q=1,3", "zero point must be 0"},
        {"fill type=s32 shape=1 value=16777217.5", "whole number"},
        {"permute type=f32 shape=2x2 perm=0,1 in_place=in", "in_place needs"},
        {"pool2d type=f32 shape=1x2x2x1 mode=max layout=nhwc window=0x0", "window=0x0"},
        {"pool2d type=f32 shape=1x2x2x1 mode=max layout=nhwc window=3x3", "larger than the padded"},
        {TWO_WEIGHTS, "needs the key weights"},
        {TWO_WEIGHTS "weights=s4 in1=7,8", "element 1 of input 1 has a value that"},
        {TWO_WEIGHTS "weights=u2 in1=4,3", "element 0 of input 1 has a value that"},
        {TWO_WEIGHTS "weights=s4 scales=bf16 in3=257", "element 0 of input 3 has a value that"},
        {TWO_WEIGHTS "weights=s4 in3=inf", "element 0 of input 3 has a value that"},
        {TWO_WEIGHTS "weights=s4 block=1 sub_scales=u4 in3=7.5,8 in5=0.5,0",
         "element 1 of input 3"},
        {"floor type=f32 shape=1x1x1x1x1x1x1", "limit"},
        {"floor type=f32 shape=8192x8193", "limit of 2^26"},
        {"matmul type=f32 shape=8193x1 shape1=1x8192", "output 0: a tensor of 67117056"},
        {"rope type=f32 shape=1x1x8 pairs=halves positions=16777217", "input 1: a tensor of"},
        {"add type=f32 shape=2x2 shape1=2x2 gap1=1", "input 1: a gap list"},
        {"rope type=f32 shape=1x1x8 pairs=halves base=1e-60", "0, which stands for `none`"},
        {"floor type=f32 shape=10x2 gap=4294967296,0", "limit of 2^37"},
        {"floor type=f32 shape=2000x2 gap=1000000,0", "2000 parts; the limit is 1024"},
        {"floor type=f32 shape=2000x2 gap=200000,0", "limit of 2^30"},
        {"floor type=f32 shape=0x65536x65536", "limit of 2^26"},
        {"floor type=f32 shape=65536x65536x65536x65536", "limit of 2^26"},
        {"floor type=f32 shape=99999999999999999999", "limit of 2^26"},
        {"pad type=f32 shape=1x1 pads=0,4294967295,0,4294967295", "limit of 2^26"},
        {"pool2d type=f32 shape=1x2048x2048x1 mode=max layout=nhwc window=1024x1024",
         "limit of 2^34"},
    };
    for (size_t i = 0; i < TW_COUNT(pairs); i++) {
        tw_case c;
        tw_error error = {""};
        if (tw_parse_case(pairs[i][0], &c, &error) || strstr(error.message, pairs[i][1]) == NULL) {
            fail_msg("%s: got '%s', wanted '%s'", pairs[i][0], error.message, pairs[i][1]);
        }
    }
}

static uint64_t hash_data(uint64_t hash, const char *line, tw_pattern pattern) {
    tw_case c = tw_test_case(line);
    c.patterns[0] = pattern;
    tw_inputs inputs = tw_make_inputs(&c);
    for (size_t i = 0; i < tw_dense_size(&c.problem.inputs[0]); i++) {
        hash = (hash ^ ((const uint8_t *)inputs.data[0])[i]) * 0x100000001b3U;
    }
    tw_inputs_free(&inputs);
    tw_case_free(&c);
    return hash;
}

// Users' stored lines must replay with the same data in every release, so this number never
// changes. A new pattern gets a number of its own.
static void seeded_data_never_changes(void **state) {
    (void)state;
    static const char *const lines[] = {
        "copy type=f32 shape=300 seed=1",
        "copy type=s32 shape=300 seed=2",
        "floor type=f16 shape=300 seed=3",
        "convert type=f32 shape=300 out_type=f16 seed=4",
        "convert type=f32 shape=300 out_type=qs8 out_q=0.3,-7 seed=5",
        "copy type=qu8 shape=300 in_q=1,9 seed=6",
        "copy type=qs8 shape=300 in_q=1,-100",
        "copy type=qs16 shape=300 in_q=1,0 seed=18446744073709551615",
    };
    uint64_t hash = 0;
    for (size_t i = 0; i < TW_COUNT(lines); i++) {
        for (tw_pattern pattern = TW_DATA_UNIFORM; pattern <= TW_DATA_SWEEP; pattern++) {
            hash = hash_data(hash, lines[i], pattern);
        }
    }
    assert_int_equal(hash, 0x750f07e82914e9f0U);
}

static void data_for_long_sums_never_changes(void **state) {
    (void)state;
    static const char *const lines[] = {
        "softmax type=f16 shape=3x500 axis=1 seed=1",
        "pool2d type=qu8 shape=2x9x9x3 in_q=1,250 mode=avg layout=nhwc window=7x7 pad=1 seed=2",
        "fully_connected type=f32 shape=2x9000 shape1=1x9000 seed=3",
        "conv2d type=qs16 shape=1x5x5x40 in_q=1,0 shape1=2x3x3x20 in1_q=1,0 groups=2 seed=4",
    };
    uint64_t hash = 0;
    for (size_t i = 0; i < TW_COUNT(lines); i++) {
        for (tw_pattern pattern = TW_DATA_SPARSE; pattern <= TW_DATA_SIGNS; pattern++) {
            hash = hash_data(hash, lines[i], pattern);
        }
    }
    assert_int_equal(hash, 0x8d315717640c30b9U);
    assert_int_equal(hash_data(0, lines[3], TW_DATA_IMPULSES), 0x12e90900376acae8U);
}

// Every input, since the op's constraints shape them too.
static void data_for_blocks_never_changes(void **state) {
    (void)state;
    static const char *const lines[] = {
        "block_matmul type=f16 shape=3x200 shape1=4x200 weights=s3 block=16 scales=bf16 seed=1 "
        "data=outliers data1=patches data3=bits",
        "block_matmul type=f32 shape=3x200 shape1=4x200 weights=u5 block=8 sub_scales=u6 "
        "super_block=64 offsets=yes seed=2 data=patches data1=outliers data5=special",
    };
    uint64_t hash = 0;
    for (size_t i = 0; i < TW_COUNT(lines); i++) {
        tw_case c = tw_test_case(lines[i]);
        tw_case_spell_out(&c);
        char *line = tw_case_line(&c);
        for (const char *at = strstr(line, " in="); *at != '\0'; at++) {
            hash = (hash ^ (uint8_t)*at) * 0x100000001b3U;
        }
        free(line);
        tw_case_free(&c);
    }
    assert_int_equal(hash, 0x52e2ea3dc8f5e99cU);
}

int tw_test_lines(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_forms_mean_the_clean_line),
        cmocka_unit_test(refusals_name_the_cause),
        cmocka_unit_test(seeded_data_never_changes),
        cmocka_unit_test(data_for_long_sums_never_changes),
        cmocka_unit_test(data_for_blocks_never_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
