#include "check.h"

enum { LARGEST_EXTENT = 4, MOST_ELEMENTS = 4096 }; // 4^6

static size_t draw(uint64_t *seed, size_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

// Adds 1 for each element of the window, at its row-major index.
static void visit(const tw_tensor *tensor, const tw_window *window, uint8_t *visits) {
    for (size_t i = 0; i < tw_tensor_count(tensor); i++) {
        bool inside = true;
        size_t rest = i;
        for (uint32_t axis = tensor->rank; inside && axis-- > 0;) {
            const size_t position = rest % tensor->shape[axis];
            inside = position >= window->begin[axis] && position < window->end[axis];
            rest /= tensor->shape[axis];
        }
        visits[i] += inside;
    }
}

static void parts_of_parts_cover_the_whole_once(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 500; trial++) {
        tw_tensor tensor = {.rank = 1 + (uint32_t)draw(&seed, TW_MAX_RANK)};
        for (uint32_t axis = 0; axis < tensor.rank; axis++) {
            tensor.shape[axis] = 1 + draw(&seed, LARGEST_EXTENT);
        }
        const tw_window whole = tw_whole_window(&tensor);
        const uint32_t axis = (uint32_t)draw(&seed, tensor.rank);
        const size_t parts = 1 + draw(&seed, 6);
        uint8_t visits[MOST_ELEMENTS] = {0};
        for (size_t i = 0; i < parts; i++) {
            const tw_window part = tw_window_part(&whole, axis, i, parts);
            const uint32_t piece_axis = (uint32_t)draw(&seed, tensor.rank);
            const size_t pieces = 1 + draw(&seed, 3);
            for (size_t j = 0; j < pieces; j++) {
                const tw_window piece = tw_window_part(&part, piece_axis, j, pieces);
                assert_true(tw_window_contains(&whole, &part) && tw_window_contains(&part, &piece));
                visit(&tensor, &piece, visits);
            }
        }
        for (size_t i = 0; i < tw_tensor_count(&tensor); i++) {
            assert_int_equal(visits[i], 1);
        }
    }
}

static void parts_are_nearly_equal(void **state) {
    (void)state;
    const tw_window window = {.rank = 1, .begin = {5}, .end = {15}};
    const size_t edges[] = {5, 8, 11, 13, 15};
    for (size_t i = 0; i < 4; i++) {
        const tw_window part = tw_window_part(&window, 0, i, 4);
        assert_int_equal(part.begin[0], edges[i]);
        assert_int_equal(part.end[0], edges[i + 1]);
    }
    const tw_window huge = {.rank = 1, .end = {SIZE_MAX}};
    assert_int_equal(tw_window_part(&huge, 0, 2, 3).begin[0], SIZE_MAX / 3 * 2);
    assert_int_equal(tw_window_part(&huge, 0, 2, 3).end[0], SIZE_MAX);
}

static void containment_checks_both_ends_and_the_rank(void **state) {
    (void)state;
    const tw_window outer = {2, {1, 2}, {4, 6}};
    const tw_window empty = {2, {1, 6}, {4, 6}};
    assert_true(tw_window_contains(&outer, &empty));
    assert_true(tw_window_is_empty(&empty));
    assert_false(tw_window_is_empty(&outer));
    assert_false(tw_window_contains(&outer, &(tw_window){2, {1, 1}, {4, 6}}));
    assert_false(tw_window_contains(&outer, &(tw_window){2, {1, 2}, {4, 7}}));
    assert_false(tw_window_contains(&outer, &(tw_window){2, {3, 2}, {2, 6}}));
    assert_false(tw_window_contains(&outer, &(tw_window){3, {1, 2, 0}, {4, 6, 1}}));
}

int tw_test_windows(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_of_parts_cover_the_whole_once),
        cmocka_unit_test(parts_are_nearly_equal),
        cmocka_unit_test(containment_checks_both_ends_and_the_rank),
    };
    return cmocka_run_group_tests_name("windows", tests, NULL, NULL);
}
