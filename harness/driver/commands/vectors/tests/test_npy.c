// Headers that NumPy itself would not write. test_golden.py covers those that it does.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "commands/vectors/npy.h"

#include <cmocka.h>
#include <string.h>

static const size_t shape[] = {2, 3};
static const int16_t values[] = {1, 2, 3, 4, 5, 0x0102};

static bool read_bytes(const void *bytes, size_t size, int16_t *data, tw_error *error) {
    FILE *stream = tmpfile();
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    rewind(stream);
    const tw_tensor tensor = tw_dense_tensor(TW_QS16, 2, shape);
    const bool ok = tw_npy_read(stream, &tensor, data, error);
    fclose(stream);
    return ok;
}

static size_t make_file(char *file, const char *header) {
    const size_t size =
        (size_t)sprintf(file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    memcpy(file + size, values, sizeof values);
    return size + sizeof values;
}

static void other_writers_headers_read_alike(void **state) {
    (void)state;
    static const char *const headers[] = {
        "{'descr':'<i2','fortran_order':False,'shape':(2,3)}",
        "{\"shape\": (2L, 3L, ), \"fortran_order\": False, \"descr\": \"=i2\"}\n",
        " { 'descr' : 'i2' , 'fortran_order' : False , 'shape' : ( 2 , 3 ) , }  \r\n",
    };
    for (size_t i = 0; i < TW_COUNT(headers); i++) {
        char file[256];
        int16_t data[TW_COUNT(values)];
        tw_error error;
        assert_true(read_bytes(file, make_file(file, headers[i]), data, &error));
        assert_memory_equal(data, values, sizeof values);
    }
}

static void bad_headers_say_what_was_found(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"{'descr':'<f8','fortran_order':False,'shape':(2,3)}", "found float64 of shape (2, 3)"},
        {"{'descr':'<i2','fortran_order':False,'shape':(6,)}", "found int16 of shape (6,)"},
        {"{'descr':'<i2','fortran_order':False,'shape':()}", "found int16 of shape ()"},
        {"{'descr':'|O','fortran_order':False,'shape':(2,3)}", "pickled"},
        {"{'descr':[('a','<i2')],'fortran_order':False,'shape':(2,3)}", "structured"},
        {"{'descr':'<i2','shape':(2,3)}", "not a dictionary"},
        {"{'descr':'<i2','fortran_order':0,'shape':(2,3)}", "not a dictionary"},
        {"{'descr':'<i2','fortran_order':False,'shape':(2,-3)}", "not a dictionary"},
        {"{'descr':'<i2','fortran_order':False,'shape':(2 3)}", "not a dictionary"},
        {"{'descr':'<i2','fortran_order':False,'shape':(18446744073709551618,3)}", "dictionary"},
        {"{'descr':'<i2", "not a dictionary"},
    };
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        char file[256];
        int16_t data[TW_COUNT(values)];
        tw_error error;
        assert_false(read_bytes(file, make_file(file, rows[i][0]), data, &error));
        assert_non_null(strstr(error.message, rows[i][1]));
        assert_non_null(strstr(error.message, "expected int16 of shape (2, 3)"));
    }
}

static void only_the_whole_file_reads(void **state) {
    (void)state;
    char file[256] = {0};
    FILE *stream = fmemopen(file, sizeof file, "wb");
    const tw_tensor tensor = tw_dense_tensor(TW_QS16, 2, shape);
    tw_npy_write(stream, &tensor, values);
    const size_t size = (size_t)ftell(stream);
    fclose(stream);
    assert_int_equal(size, 128 + sizeof values);

    int16_t data[TW_COUNT(values)];
    tw_error error;
    for (size_t length = 1; length < size; length++) {
        assert_false(read_bytes(file, length, data, &error));
        assert_non_null(strstr(error.message, "truncated"));
    }
    assert_false(read_bytes(file, size + 1, data, &error));
    assert_true(read_bytes(file, size, data, &error));
    assert_memory_equal(data, values, sizeof values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_writers_headers_read_alike),
        cmocka_unit_test(bad_headers_say_what_was_found),
        cmocka_unit_test(only_the_whole_file_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
