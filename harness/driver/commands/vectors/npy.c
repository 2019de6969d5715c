#include "npy.h"

#include "base/memory.h"
#include "npy_header.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the machine must be little-endian");

enum { MAGIC_SIZE = 6, HEADER_ALIGNMENT = 64, MAX_HEADER = 1 << 20 };

static const char magic[] = "\x93NUMPY";

static const char *without_byte_order(const char *descr) {
    return descr[0] != '\0' && strchr("<>|=", descr[0]) != NULL ? descr + 1 : descr;
}

// NumPy's name for a type code, or else the code.
static const char *type_name(const char *code) {
    static const char *const names[][2] = {
        {"f2", "float16"}, {"f4", "float32"}, {"f8", "float64"}, {"b1", "bool"},
        {"i1", "int8"},    {"i2", "int16"},   {"i4", "int32"},   {"i8", "int64"},
        {"u1", "uint8"},   {"u2", "uint16"},  {"u4", "uint32"},  {"u8", "uint64"},
    };
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        if (strcmp(code, names[i][0]) == 0) {
            return names[i][1];
        }
    }
    return code;
}

static void describe(tw_text *text, const char *code, size_t rank, const size_t *shape) {
    tw_text_add(text, "%s of shape ", type_name(code));
    tw_npy_add_shape(text, rank, shape);
}

static bool read_exactly(FILE *stream, void *data, size_t size, const char *part, tw_error *error) {
    const size_t found = size > 0 ? fread(data, 1, size, stream) : 0;
    if (found == size) {
        return true;
    }
    if (ferror(stream)) {
        return TW_FAIL(error, "%s", strerror(errno));
    }
    return TW_FAIL(error, "the file is truncated: found %zu of the %zu bytes of its %s", found,
                   size, part);
}

static const char *guess_format(const char *start, size_t length) {
    if (length == 0) {
        return "an empty file";
    }
    if (memcmp(start, magic, length) == 0) {
        return "a truncated file";
    }
    if (start[0] == '\x80') {
        return "a pickle";
    }
    return strncmp(start, "PK", 2) == 0 ? "a zip archive such as .npz" : "no .npy signature";
}

static bool read_header(FILE *stream, tw_npy_header *header, tw_error *error) {
    char start[MAGIC_SIZE] = {0};
    const size_t found = fread(start, 1, sizeof start, stream);
    if (memcmp(start, magic, sizeof start) != 0) {
        return TW_FAIL(error, "found %s", guess_format(start, found));
    }
    uint8_t version[2];
    if (!read_exactly(stream, version, sizeof version, "version", error)) {
        return false;
    }
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
        return TW_FAIL(error, "found .npy version %d.%d, not 1.0, 2.0 or 3.0", version[0],
                       version[1]);
    }
    uint32_t length = 0;
    if (!read_exactly(stream, &length, version[0] == 1 ? 2 : 4, "header's length", error)) {
        return false;
    }
    if (length > MAX_HEADER) {
        return TW_FAIL(error, "found a header of %u bytes, over the limit of 1 MiB", length);
    }
    char *text = tw_allocate(length + 1, 1);
    const bool ok = read_exactly(stream, text, length, "header", error) &&
                    tw_npy_parse_header(text, header, error);
    free(text);
    return ok;
}

// NumPy lacks some floats. Their bits are stored as integers, or by ml_dtypes as a void type.
static bool holds_type(const char *code, tw_type type) {
    const char *own = tw_type_row(type)->npy;
    const bool is_foreign = tw_type_is_float(type) && own[0] != 'f';
    return (code[0] == own[0] || (is_foreign && code[0] == 'V')) && strcmp(code + 1, own + 1) == 0;
}

static bool check_header(const tw_npy_header *header, const tw_tensor *expected, tw_error *error) {
    const char *code = without_byte_order(header->descr);
    if (code[0] == 'O') {
        return TW_FAIL(error, "found an array of pickled Python objects");
    }
    if (holds_type(code, expected->type) && header->rank == expected->rank &&
        memcmp(header->shape, expected->shape, header->rank * sizeof(size_t)) == 0) {
        return true;
    }
    tw_text found = {0};
    describe(&found, code, header->rank, header->shape);
    tw_error_set(error, "found %s", tw_text_string(&found));
    tw_text_free(&found);
    return false;
}

static void swap_bytes(uint8_t *data, size_t count, size_t size) {
    for (uint8_t *element = data; element < data + count * size; element += size) {
        for (size_t i = 0; i < size / 2; i++) {
            const uint8_t byte = element[i];
            element[i] = element[size - 1 - i];
            element[size - 1 - i] = byte;
        }
    }
}

// In Fortran order the first axis varies fastest.
static void to_c_order(const tw_tensor *tensor, uint8_t *data) {
    const tw_tensor dense = tw_dense_tensor(tensor->type, tensor->rank, tensor->shape);
    const size_t size = tw_type_size(dense.type);
    const size_t count = tw_tensor_count(&dense);
    uint8_t *source = tw_duplicate(data, count * size);
    for (size_t i = 0; i < count; i++) {
        size_t offset = 0;
        for (size_t axis = 0, rest = i; axis < dense.rank; rest /= dense.shape[axis++]) {
            offset += rest % dense.shape[axis] * dense.strides[axis];
        }
        memcpy(data + offset, source + i * size, size);
    }
    free(source);
}

static bool read_array(FILE *stream, const tw_tensor *expected, void *data, tw_error *error) {
    const size_t size = tw_type_size(expected->type);
    const size_t count = tw_tensor_count(expected);
    tw_npy_header header = {0};
    if (!read_header(stream, &header, error) || !check_header(&header, expected, error) ||
        !read_exactly(stream, data, count * size, "data", error)) {
        return false;
    }
    if (getc(stream) != EOF) {
        return TW_FAIL(error, "found more bytes after the %zu of its data", count * size);
    }
    if (header.descr[0] == '>') {
        swap_bytes(data, count, size);
    }
    if (header.fortran_order) {
        to_c_order(expected, data);
    }
    return true;
}

bool tw_npy_read(FILE *stream, const tw_tensor *expected, void *data, tw_error *error) {
    if (read_array(stream, expected, data, error)) {
        return true;
    }
    const tw_error cause = *error;
    tw_text wanted = {0};
    describe(&wanted, tw_type_row(expected->type)->npy, expected->rank, expected->shape);
    tw_error_set(error, "%s; expected %s", cause.message, tw_text_string(&wanted));
    tw_text_free(&wanted);
    return false;
}

void tw_npy_write(FILE *stream, const tw_tensor *tensor, const void *data) {
    const size_t size = tw_type_size(tensor->type);
    tw_text header = {0};
    tw_text_add(&header,
                "{'descr': '%c%s', 'fortran_order': False, 'shape': ", size == 1 ? '|' : '<',
                tw_type_row(tensor->type)->npy);
    tw_npy_add_shape(&header, tensor->rank, tensor->shape);
    tw_text_add(&header, ", }");
    // Spaces and a newline bring the data to a multiple of the alignment.
    const size_t used = MAGIC_SIZE + 4 + header.length + 1;
    tw_text_add(&header, "%*s\n", (int)(-used % HEADER_ALIGNMENT), "");
    const uint8_t version_and_length[] = {1, 0, (uint8_t)header.length,
                                          (uint8_t)(header.length >> 8)};
    fputs(magic, stream);
    fwrite(version_and_length, 1, sizeof version_and_length, stream);
    fputs(tw_text_string(&header), stream);
    if (tw_tensor_count(tensor) > 0) {
        fwrite(data, size, tw_tensor_count(tensor), stream);
    }
    tw_text_free(&header);
}
