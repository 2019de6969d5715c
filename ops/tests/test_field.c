#include "check.h"

#include <math.h>

static const tw_field *field_of(const tw_op *op, const char *name) {
    const tw_field *field = tw_field_find(op->fields, op->field_count, name);
    assert_non_null(field);
    return field;
}

static bool accepts(const tw_op *op, const char *name, tw_value value) {
    return tw_field_accepts(field_of(op, name), &value);
}

static void set(const tw_op *op, const char *name, tw_params *params, tw_value value) {
    tw_field_set(field_of(op, name), params, &value);
    const tw_value read = tw_field_get(field_of(op, name), params);
    assert_true(tw_value_equal(&read, &value));
}

static void fields_reach_their_members(void **state) {
    (void)state;
    tw_params params = {0};
    set(&tw_op_pool2d, "round", &params, (tw_value){1, {2}});
    set(&tw_op_pool2d, "indices", &params, (tw_value){1, {1}});
    set(&tw_op_pool2d, "pad", &params, (tw_value){4, {1, 2, 3, 4}});
    set(&tw_op_pool2d, "clamp", &params, (tw_value){2, {-0.5, INFINITY}});
    assert_int_equal(params.pool2d.round, TW_ROUND_CEIL_INSIDE);
    assert_true(params.pool2d.indices);
    assert_sizes(params.pool2d.pad, 1, 2, 3, 4);
    assert_true(params.pool2d.clamp[0] == -0.5F && isinf(params.pool2d.clamp[1]));

    set(&tw_op_fill, "value", &params, (tw_value){1, {INT32_MAX}});
    assert_true(params.fill.value == INT32_MAX);

    int32_t number = 0;
    const tw_field field = {.kind = TW_FIELD_INT};
    tw_field_set(&field, &number, &(tw_value){1, {-7}});
    assert_true(number == -7 && tw_field_get(&field, &number).items[0] == -7);
}

static void a_shorter_list_clears_the_rest(void **state) {
    (void)state;
    tw_params params = {0};
    set(&tw_op_reshape, "to", &params, (tw_value){3, {2, 3, 4}});
    set(&tw_op_reshape, "to", &params, (tw_value){1, {24}});
    assert_int_equal(params.reshape.rank, 1);
    assert_sizes(params.reshape.to, 24, 0, 0);
}

static void values_out_of_range_are_refused(void **state) {
    (void)state;
    const tw_op *pool = &tw_op_pool2d;
    assert_true(accepts(pool, "mode", (tw_value){1, {2}}));
    assert_false(accepts(pool, "mode", (tw_value){1, {3}}));
    assert_false(accepts(pool, "indices", (tw_value){1, {2}}));
    assert_true(accepts(pool, "stride", (tw_value){2, {1, INT32_MAX}}));
    assert_false(accepts(pool, "stride", (tw_value){2, {1, 0x1p31}}));
    assert_false(accepts(pool, "stride", (tw_value){2, {0, 0}}));
    assert_false(accepts(pool, "stride", (tw_value){2, {1, 1.5}}));
    assert_false(accepts(pool, "stride", (tw_value){2, {1, NAN}}));
    assert_false(accepts(pool, "stride", (tw_value){1, {1}}));
    assert_true(accepts(pool, "window", (tw_value){2, {0, 0}})); // global
    assert_false(accepts(pool, "window", (tw_value){2, {0, 2}}));
    assert_false(accepts(&tw_op_permute, "perm", (tw_value){7, {0}}));
}

static void values_compare_by_bits(void **state) {
    (void)state;
    assert_true(tw_value_equal(&(tw_value){1, {NAN, 1}}, &(tw_value){1, {NAN, 2}}));
    assert_false(tw_value_equal(&(tw_value){1, {0.0}}, &(tw_value){1, {-0.0}}));
    assert_false(tw_value_equal(&(tw_value){1, {0}}, &(tw_value){2, {0}}));
}

static void every_op_has_distinct_fields_and_valid_defaults(void **state) {
    (void)state;
    for (size_t i = 0; i < tw_op_count; i++) {
        const tw_op *op = tw_ops[i];
        const tw_problem problem = tw_new_problem(op);
        assert_ptr_equal(tw_op_find(op->name), op);
        for (size_t j = 0; j < op->field_count; j++) {
            const tw_field *field = &op->fields[j];
            const tw_value value = tw_field_get(field, &problem.params);
            assert_ptr_equal(field_of(op, field->name), field);
            assert_null(tw_field_find(tw_contract_fields, tw_contract_field_count, field->name));
            assert_true(field->required || tw_field_accepts(field, &value));
        }
    }
    assert_null(tw_op_find("pool"));
}

int tw_test_fields(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_reach_their_members),
        cmocka_unit_test(a_shorter_list_clears_the_rest),
        cmocka_unit_test(values_out_of_range_are_refused),
        cmocka_unit_test(values_compare_by_bits),
        cmocka_unit_test(every_op_has_distinct_fields_and_valid_defaults),
    };
    return cmocka_run_group_tests_name("fields", tests, NULL, NULL);
}
