// Vector folders, in both directions.
#include "folder.h"

#include "base/lines.h"
#include "base/memory.h"
#include "cases/line.h"
#include "golden.h"
#include "npy.h"

#include <stdlib.h>

typedef struct file_name {
    char text[32];
} file_name;

static file_name array_name(const char *stem, size_t number) {
    file_name name;
    snprintf(name.text, sizeof name.text, "%s%zu.npy", stem, number);
    return name;
}

static bool take_line(void *context, const char *line, size_t number, tw_error *error) {
    (void)number;
    tw_case *c = context;
    if (c->problem.op != NULL) {
        return TW_FAIL(error, "found a second case line; a vector has one");
    }
    tw_case parsed;
    if (!tw_parse_case(line, &parsed, error)) {
        return false;
    }
    *c = parsed;
    return true;
}

static bool read_case(const char *folder, tw_case *c, tw_error *error) {
    const tw_path path = tw_join(folder, TW_CASE_FILE);
    FILE *stream = tw_open_regular(path.text, error);
    if (stream == NULL) {
        return false;
    }
    const bool ok = tw_read_stream_lines(stream, path.text, take_line, c, error);
    fclose(stream);
    return ok && (c->problem.op != NULL || TW_FAIL(error, "%s: found no case line", path.text));
}

// A file for a tensor that the case lacks means that a key, such as bias=yes, was forgotten.
static bool read_array(const char *folder, file_name name, const tw_tensor *tensor, void **data,
                       tw_error *error) {
    const tw_path path = tw_join(folder, name.text);
    if (tensor->rank == 0) {
        return !tw_exists(path.text) ||
               TW_FAIL(error, "%s: the case line describes no such tensor", path.text);
    }
    FILE *stream = tw_open_regular(path.text, error);
    if (stream == NULL) {
        return false;
    }
    free(*data);
    *data = tw_allocate(tw_tensor_count(tensor), tw_type_size(tensor->type));
    const bool ok = tw_npy_read(stream, tensor, *data, error) || TW_FAIL_IN(error, "%s", path.text);
    fclose(stream);
    return ok;
}

bool tw_vector_read(const char *folder, tw_vector *vector, tw_error *error) {
    *vector = (tw_vector){0};
    tw_case *c = &vector->c;
    bool ok = read_case(folder, c, error);
    for (size_t i = 0; ok && i < TW_INPUT_LIMIT; i++) {
        ok =
            read_array(folder, array_name("input", i), &c->problem.inputs[i], &c->values[i], error);
    }
    for (size_t i = 0; ok && i < TW_OUTPUT_LIMIT; i++) {
        ok = read_array(folder, array_name("output", i), &c->problem.outputs[i],
                        &vector->outputs[i], error);
    }
    ok = ok && (tw_case_check_values(c, error) || TW_FAIL_IN(error, "%s", folder));
    if (!ok) {
        tw_vector_free(vector);
    }
    return ok;
}

void tw_vector_free(tw_vector *vector) {
    tw_case_free(&vector->c);
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        free(vector->outputs[i]);
        vector->outputs[i] = NULL;
    }
}

typedef struct array {
    const char *stem;
    const tw_tensor *tensor;
    const void *data; // null if the vector has no such file
} array;

static bool write_array(FILE *stream, const void *context, tw_error *error) {
    (void)error;
    const array *from = context;
    tw_npy_write(stream, from->tensor, from->data);
    return true;
}

static bool add_array(tw_set *set, const array *from, size_t number, tw_error *error) {
    return from->data == NULL ||
           tw_set_add(set, array_name(from->stem, number).text, write_array, from, error);
}

static bool add_output(tw_set *set, const tw_golden *golden, size_t output, tw_error *error) {
    const array result = {"output", &golden->c->problem.outputs[output],
                          golden->expectation.outputs[output].stored};
    const tw_limits *limits = &golden->limits[output];
    bool ok = add_array(set, &result, output, error);
    for (const tw_limit *limit = limits->arrays; ok && limit < limits->arrays + limits->count;
         limit++) {
        ok = add_array(set, &(array){limit->name, &limit->tensor, limit->data}, output, error);
    }
    return ok;
}

static bool write_case(FILE *stream, const void *context, tw_error *error) {
    (void)error;
    const tw_golden *golden = context;
    fprintf(stream, "# twincheck %s, vector format %d\n", TW_VERSION, TW_VECTOR_FORMAT);
    if (golden->title != NULL) {
        fputs("# name: ", stream);
        tw_put_visible_line(golden->title, stream);
    }
    fprintf(stream, "%s\n", golden->line);
    return true;
}

static bool write_folder(tw_set *set, const tw_golden *golden, tw_error *error) {
    const tw_problem *problem = &golden->c->problem;
    bool ok = true;
    for (size_t i = 0; ok && i < TW_INPUT_LIMIT; i++) {
        const array input = {"input", &problem->inputs[i], golden->inputs.data[i]};
        ok = add_array(set, &input, i, error);
    }
    for (size_t i = 0; ok && i < TW_OUTPUT_LIMIT; i++) {
        ok = problem->outputs[i].rank == 0 || add_output(set, golden, i, error);
    }
    return ok && tw_set_add(set, TW_CASE_FILE, write_case, golden, error);
}

const tw_golden_format tw_npy_format = {.name = "npy", .suffix = "", .write = write_folder};
