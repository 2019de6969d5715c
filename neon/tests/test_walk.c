#include "check.h"

#include "common/walk.h"

#include <stdlib.h>

// A number below `limit`, from a seeded linear congruential generator.
static size_t draw(uint32_t *seed, size_t limit) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % limit;
}

// Takes the byte offset in a tensor apart into coordinates, which must lie in the window, and
// returns the element's offset under other strides.
static size_t locate(const tw_tensor *tensor, size_t offset, const tw_window *window,
                     const size_t *other_strides) {
    size_t other = 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        const size_t coordinate = offset / tensor->strides[axis];
        assert_in_range(coordinate, window->begin[axis], window->end[axis] - 1);
        offset %= tensor->strides[axis];
        other += coordinate * other_strides[axis];
    }
    assert_int_equal(offset, 0);
    return other;
}

static void check_walk(const tw_tensor *tensor, const size_t *other_strides,
                       const tw_window *window, size_t expected_count) {
    bool *seen = calloc(tw_tensor_span(tensor), sizeof *seen);
    assert_non_null(seen);
    size_t count = 0;
    tw_walk walk;
    tw_walk_start(&walk, window, (const size_t *const[]){tensor->strides, other_strides}, 2);
    do {
        for (size_t i = 0; i < walk.rows * walk.length; i++, count++) {
            size_t offsets[2];
            for (size_t t = 0; t < 2; t++) {
                offsets[t] = walk.offset[t] + i / walk.length * walk.row_step[t] +
                             i % walk.length * walk.step[t];
            }
            assert_int_equal(offsets[1], locate(tensor, offsets[0], window, other_strides));
            assert_false(seen[offsets[0]]);
            seen[offsets[0]] = true;
        }
    } while (tw_walk_next(&walk));
    assert_int_equal(count, expected_count);
    free(seen);
}

static void each_element_is_visited_once(void **state) {
    (void)state;
    uint32_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        tw_window window = {.rank = 1 + (uint32_t)draw(&seed, TW_MAX_RANK)};
        size_t shape[TW_MAX_RANK];
        size_t gaps[TW_MAX_RANK] = {0};
        size_t count = 1;
        for (uint32_t axis = 0; axis < window.rank; axis++) {
            window.begin[axis] = draw(&seed, 5) == 0;
            window.end[axis] = window.begin[axis] + 1 + draw(&seed, 3);
            shape[axis] = window.end[axis] + (draw(&seed, 5) == 0);
            gaps[axis] = draw(&seed, 5) == 0;
            count *= window.end[axis] - window.begin[axis];
        }
        tw_tensor with_gaps = tw_dense_tensor(TW_F16, window.rank, shape);
        tw_tensor_set_gaps(&with_gaps, gaps);
        tw_tensor broadcast = tw_dense_tensor(TW_F32, window.rank, shape);
        for (uint32_t axis = 0; axis < window.rank; axis++) {
            broadcast.strides[axis] *= draw(&seed, 5) != 0;
        }
        check_walk(&with_gaps, broadcast.strides, &window, count);
    }
}

static void dense_tensors_are_one_row(void **state) {
    (void)state;
    const tw_tensor tensor = tw_dense_tensor(TW_F32, 5, (const size_t[]){2, 1, 3, 5, 1});
    const tw_window window = tw_whole_window(&tensor);
    tw_walk walk;
    tw_walk_start(&walk, &window, (const size_t *const[]){tensor.strides}, 1);
    assert_int_equal(walk.length, 30);
    assert_int_equal(walk.step[0], sizeof(float));
    assert_int_equal(walk.rows, 1);
    assert_false(tw_walk_next(&walk));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_element_is_visited_once),
        cmocka_unit_test(dense_tensors_are_one_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
