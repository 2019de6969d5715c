// .npy files. An accepted array must survive being written and read again.
#include "fuzz.h"

#include "base/memory.h"
#include "commands/vectors/npy.h"
#include "commands/vectors/npy_header.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 4096 };

// The reader wants to be told the shape, so this asks for the one that the file claims.
static tw_tensor claimed_tensor(const uint8_t *data, size_t size, tw_type type) {
    const uint8_t *brace = memchr(data, '{', size);
    char *text = brace != NULL ? strndup((const char *)brace, size - (size_t)(brace - data)) : NULL;
    char *end = text != NULL ? strchr(text, '}') : NULL;
    tw_npy_header header = {0};
    bool usable = end != NULL;
    if (usable) {
        end[1] = '\0';
        usable = tw_npy_parse_header(text, &header, &(tw_error){""}) && header.rank >= 1 &&
                 header.rank <= TW_MAX_RANK;
    }
    free(text);
    double elements = 1;
    for (size_t axis = 0; usable && axis < header.rank; axis++) {
        elements *= header.shape[axis] > 0 ? (double)header.shape[axis] : 1;
    }
    return usable && elements <= MOST_ELEMENTS
               ? tw_dense_tensor(type, (uint32_t)header.rank, header.shape)
               : tw_dense_tensor(type, 2, (const size_t[]){2, 3});
}

// Null if the file is refused.
static void *read_array(const uint8_t *data, size_t size, const tw_tensor *tensor) {
    FILE *stream = tw_fuzz_open(data, size);
    void *array = tw_allocate(tw_tensor_count(tensor), tw_type_size(tensor->type));
    tw_error error = {""};
    if (!tw_fuzz_outcome(tw_npy_read(stream, tensor, array, &error), &error)) {
        free(array);
        array = NULL;
    }
    fclose(stream);
    return array;
}

static void require_round_trip(const tw_tensor *tensor, const void *array) {
    char *file = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&file, &size);
    tw_npy_write(stream, tensor, array);
    fclose(stream);
    void *again = read_array((const uint8_t *)file, size, tensor);
    TW_REQUIRE(again != NULL &&
                   memcmp(array, again, tw_tensor_count(tensor) * tw_type_size(tensor->type)) == 0,
               "the array changes when it is written and read");
    free(again);
    free(file);
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    const char *stored_as = NULL; // several types share one of NumPy's
    for (tw_type type = 0; type < TW_TYPE_COUNT; type++) {
        const tw_tensor tensor = claimed_tensor(data, size, type);
        void *array = read_array(data, size, &tensor);
        if (array != NULL) {
            require_round_trip(&tensor, array);
            const char *code = tw_type_row(type)->npy;
            TW_REQUIRE(stored_as == NULL || strcmp(stored_as, code) == 0,
                       "one file reads as %s and as %s", stored_as, code);
            stored_as = code;
        }
        free(array);
    }
    return stored_as != NULL;
}
