// What the layers of a default run reach, for any seed.
#include "unit.h"

#include "generate/draw.h"
#include "generate/generate.h"

enum { RUN_CASES = 2000 };

static void turns_meet_every_combination_before_any_repeats(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        size_t met[5][3][4] = {0};
        for (size_t layer = 0; layer < 120; layer++) {
            tw_draw_state own = {.turns = {seed, layer}};
            tw_draw draw = {.layer = 1, .state = &own};
            const size_t first = tw_take_turn(&draw, 5);
            const size_t second = tw_take_turn(&draw, 3);
            assert_int_equal(met[first][second][tw_take_turn(&draw, 4)]++, layer / 60);
        }
    }
}

static void channels_lie_in_range_on_and_beside_multiples(void **state) {
    (void)state;
    tw_draw_state own = {0};
    tw_draw draw = {.state = &own};
    for (size_t least = 1; least < 80; least++) {
        for (size_t most = least; most < least + 80; most++) {
            assert_in_range(tw_draw_channels(&draw, least, most), least, most);
        }
    }
    size_t drawn[201] = {0};
    for (size_t i = 0; i < 4000; i++) {
        drawn[tw_draw_channels(&draw, 8, 200)]++;
    }
    assert_true(drawn[128] > 200 && drawn[127] > 20 && drawn[129] > 20 && drawn[12] > 0);
}

// A predicate, and the least number of elements in the output.
typedef struct need {
    const char *where;
    size_t outputs;
} need;

// Fails unless, for each type that `types` names, the cases of a run meet every need.
static void check_reach(const tw_op *op, uint64_t seed, const char *types, const need needs[],
                        size_t count) {
    tw_error error;
    tw_where drawn = {0};
    tw_where wheres[16] = {0};
    uint32_t met[16] = {0};
    uint32_t seen = 0;
    assert_true(count <= TW_COUNT(wheres) && tw_where_add(&drawn, op, types, &error));
    for (size_t i = 0; i < count; i++) {
        assert_true(tw_where_add(&wheres[i], op, needs[i].where, &error));
    }
    for (size_t index = 0; index < RUN_CASES; index++) {
        tw_case c;
        assert_true(tw_generate(op, seed, index, &drawn, &c, &error));
        seen |= TW_TYPE(c.problem.inputs[0].type);
        for (size_t i = 0; i < count; i++) {
            if (tw_where_matches(&wheres[i], &c) &&
                tw_tensor_count(c.problem.outputs) >= needs[i].outputs) {
                met[i] |= TW_TYPE(c.problem.inputs[0].type);
            }
        }
        tw_case_free(&c);
    }
    for (size_t i = 0; i < count; i++) {
        if (met[i] != seen) {
            fail_msg("seed %d: no %s has '%s' and %zu outputs", (int)seed, op->name, needs[i].where,
                     needs[i].outputs);
        }
        tw_where_free(&wheres[i]);
    }
    tw_where_free(&drawn);
}

#define WINDOW(side) "shape1[1]=" #side " shape1[2]=" #side

static void convolutions_reach_the_tuned_routines(void **state) {
    (void)state;
    static const need needs[] = {
        {WINDOW(3) " stride=1 dilation=1 groups=1 shape[3]>=64 shape1[0]>=64", 576},
        {WINDOW(3) " stride=1 groups=1 shape[3]=16|32 shape1[0]=16|32 pad=1", 1024},
        {WINDOW(3) " stride=2 groups=1 shape[3]>=16 shape1[0]>=16", 256},
        {WINDOW(7) " dilation=2 groups=1", 64},
        {WINDOW(7) " stride=2 groups=1 shape[3]=3", 256},
        {WINDOW(5) " stride=1 dilation=1 groups>=16 shape1[3]=1", 1024},
        {WINDOW(1) " groups=1 shape[3]>64 shape1[0]>64", 4225},
        {WINDOW(1) " groups=1 shape[3]>4096 shape1[0]>=8", 32},
        {WINDOW(1), 65537},
        {WINDOW(3) " groups>1", 65537},
    };
    for (uint64_t seed = 1; seed <= 2; seed++) {
        check_reach(&tw_op_conv2d, seed, "type=f32", needs, TW_COUNT(needs));
    }
}

static const need products[] = {
    {"shape>64 shape1>64", 0},
    {"shape[1]>4096 shape[0]>1 shape1[0]>4", 0},
    {"", 65537},
};

static void every_type_gets_large_products_and_pools(void **state) {
    (void)state;
    static const need pools[] = {
        {"mode=max layout=nhwc window=3x3", 65537},
        {"mode=avg layout=nchw window=2x2 stride=2x2 shape[1]>=4 shape[2]>=8 shape[3]>=8", 0},
        {"mode=avg layout=nhwc window=global shape[3]>=64 shape[1]>=4", 0},
    };
    check_reach(&tw_op_fully_connected, 3, "", products, TW_COUNT(products));
    check_reach(&tw_op_pool2d, 3, "", pools, TW_COUNT(pools));
}

static void the_default_generator_grows_large_products(void **state) {
    (void)state;
    static tw_op op;
    static tw_definition definition;
    op = tw_op_fully_connected;
    op.name = "described_product";
    definition = (tw_definition){.op = &op, .reference = tw_reference_of(&tw_op_fully_connected)};
    tw_error error;
    assert_true(tw_register(&definition, "test", &error));
    for (uint64_t seed = 1; seed <= 4; seed++) {
        check_reach(&op, seed, "type=f32", products, TW_COUNT(products));
    }
}

static void the_first_case_leaves_room_for_longer_ones(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        tw_case c;
        tw_error error;
        assert_true(tw_generate(&tw_op_conv2d, seed, 0, &(tw_where){0}, &c, &error));
        assert_in_range(c.problem.inputs[0].shape[3], 0, 1024);
        tw_case_free(&c);
    }
}

int tw_test_layers(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_meet_every_combination_before_any_repeats),
        cmocka_unit_test(channels_lie_in_range_on_and_beside_multiples),
        cmocka_unit_test(convolutions_reach_the_tuned_routines),
        cmocka_unit_test(every_type_gets_large_products_and_pools),
        cmocka_unit_test(the_first_case_leaves_room_for_longer_ones),
        cmocka_unit_test(the_default_generator_grows_large_products),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
