// Vectors as freestanding C99: a file each, and a header that gathers them.
#include "c_preamble.h"
#include "golden.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <twincheck/problem.h>

enum { ITEMS_PER_LINE = 8, LONGEST_STRING = 4095 }; // C99 promises no longer a literal

// Keeps to printable ASCII that can neither end a comment or a string nor form a trigraph.
static void put_inert(FILE *stream, const char *text, size_t most) {
    for (size_t i = 0; i < most && text[i] != '\0'; i++) {
        const unsigned char c = (unsigned char)text[i];
        const bool slash_by_star =
            c == '/' && (text[i + 1] == '*' || (i > 0 && text[i - 1] == '*'));
        putc(c < ' ' || c > '~' || strchr("\\\"?", c) != NULL || slash_by_star ? '_' : c, stream);
    }
}

static void put_upper(FILE *stream, const char *word) {
    for (const char *c = word; *c != '\0'; c++) {
        putc(toupper(*c), stream);
    }
}

// Exact, and without math.h.
static void put_real(FILE *stream, double real, const char *suffix) {
    if (isfinite(real)) {
        fprintf(stream, "%a%s", real, suffix);
    } else {
        fprintf(stream, "%d.0%s / 0.0%s", (real > 0) - (real < 0), suffix, suffix);
    }
}

static void put_choice(FILE *stream, const tw_op *op, const tw_field *field, size_t choice) {
    const char *const words[] = {"tw_golden", op->name, field->name, field->choices[choice]};
    for (size_t i = 0; i < TW_COUNT(words); i++) {
        fputs(i > 0 ? "_" : "", stream);
        put_upper(stream, words[i]);
    }
}

static void declare_field(FILE *stream, const tw_op *op, const tw_field *field) {
    static const char *const types[] = {
        [TW_FIELD_FLAG] = "int",    [TW_FIELD_INT] = "int32_t",   [TW_FIELD_SIZE] = "size_t",
        [TW_FIELD_FLOAT] = "float", [TW_FIELD_DOUBLE] = "double",
    };
    if (field->is_list) {
        fprintf(stream, "    size_t %s_count;\n", field->name);
    }
    if (field->kind == TW_FIELD_CHOICE) {
        fputs("    enum {\n", stream);
        for (size_t i = 0; field->choices[i] != NULL; i++) {
            fputs("        ", stream);
            put_choice(stream, op, field, i);
            fputs(",\n", stream);
        }
    }
    fprintf(stream, "    %s %s", field->kind == TW_FIELD_CHOICE ? "}" : types[field->kind],
            field->name);
    if (tw_field_capacity(field) > 1) {
        fprintf(stream, "[%" PRIu32 "]", tw_field_capacity(field));
    }
    fputs("; /* ", stream);
    put_inert(stream, field->help, SIZE_MAX);
    fprintf(stream, "%s */\n", field->zero != NULL ? " (all zeros)" : "");
}

static void define_field(FILE *stream, const tw_problem *problem, const tw_field *field) {
    const tw_value value = tw_field_get(field, &problem->params);
    const bool is_array = tw_field_capacity(field) > 1;
    if (field->is_list) {
        fprintf(stream, "    .%s_count = %" PRIu32 ",\n", field->name, value.count);
    }
    fprintf(stream, "    .%s = %s", field->name, is_array ? "{" : "");
    for (size_t i = 0; i < value.count; i++) {
        fputs(i > 0 ? ", " : "", stream);
        if (field->kind == TW_FIELD_CHOICE) {
            put_choice(stream, problem->op, field, (size_t)value.items[i]);
        } else if (tw_field_is_real(field)) {
            put_real(stream, value.items[i], field->kind == TW_FIELD_FLOAT ? "f" : "");
        } else {
            fprintf(stream, "%.0f", value.items[i]);
        }
    }
    fprintf(stream, "%s,\n", is_array ? "}" : "");
}

static void put_params(FILE *stream, const tw_golden *golden) {
    const tw_op *op = golden->c->problem.op;
    fprintf(stream, "\n#ifndef tw_golden_has_%s\n#define tw_golden_has_%s\nstruct tw_golden_%s {\n",
            op->name, op->name, op->name);
    for (size_t i = 0; i < op->field_count; i++) {
        declare_field(stream, op, &op->fields[i]);
    }
    fprintf(stream, "};\n#endif\n\nstatic const struct tw_golden_%s %s_params = {\n", op->name,
            golden->name);
    for (size_t i = 0; i < op->field_count; i++) {
        define_field(stream, &golden->c->problem, &op->fields[i]);
    }
    fputs("};\n", stream);
}

// An array that a member of a struct tw_golden_tensor points to.
typedef struct array {
    const char *member;
    tw_type type;
    const void *data; // null if the tensor has none
} array;

enum { MOST_ARRAYS = 6 };

typedef struct operand {
    const tw_tensor *tensor;
    char name[128];
    array arrays[MOST_ARRAYS];
} operand;

static operand operand_in(const tw_golden *golden, size_t slot) {
    const tw_tensor *tensor = tw_problem_tensor(&golden->c->problem, slot);
    const tw_type type = tensor->type;
    const size_t index = tw_slot_index(slot);
    if (!tw_slot_is_output(slot)) {
        operand input = {.tensor = tensor, .arrays = {{"data", type, golden->inputs.data[index]}}};
        snprintf(input.name, sizeof input.name, "%s_input%zu", golden->name, index);
        return input;
    }
    const tw_limits *limits = &golden->limits[index];
    operand output = {
        .tensor = tensor,
        .arrays = {{"data", type, golden->expectation.outputs[index].stored},
                   {"lowest", type, limits->lowest},
                   {"highest", type, limits->highest},
                   {"flushed_lowest", type, limits->flushed_lowest},
                   {"flushed_highest", type, limits->flushed_highest},
                   {"also", TW_OPAQUE, limits->also}},
    };
    snprintf(output.name, sizeof output.name, "%s_output%zu", golden->name, index);
    return output;
}

static void put_array(FILE *stream, const operand *of, const array *values) {
    const size_t count = tw_tensor_count(of->tensor);
    const size_t size = tw_type_size(values->type);
    fprintf(stream, "\nstatic const %s %s_%s[] = {", tw_type_row(values->type)->c, of->name,
            values->member);
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = tw_load_bits(values->data, size, i);
        fputs(i % ITEMS_PER_LINE == 0 ? "\n    " : " ", stream);
        if (tw_type_is_float(values->type)) {
            fprintf(stream, "0x%0*" PRIx32 ",", 2 * (int)size, bits);
        } else {
            fprintf(stream, "%" PRId32 ",", tw_ordinal(values->type, bits));
        }
    }
    fputs(count > 0 ? "\n};\n" : "0}; /* C has no empty array */\n", stream);
}

static bool has_channel_scales(const tw_tensor *tensor) {
    return tensor->quantization.channel_scales != NULL && tensor->shape[0] > 0;
}

static void put_arrays(FILE *stream, const operand *of) {
    for (size_t i = 0; i < MOST_ARRAYS; i++) {
        if (of->arrays[i].data != NULL) {
            put_array(stream, of, &of->arrays[i]);
        }
    }
    if (has_channel_scales(of->tensor)) {
        fprintf(stream, "\nstatic const float %s_channel_scales[] = {\n", of->name);
        for (size_t i = 0; i < of->tensor->shape[0]; i++) {
            fprintf(stream, "    %af,\n", of->tensor->quantization.channel_scales[i]);
        }
        fputs("};\n", stream);
    }
}

static void put_tensor(FILE *stream, const operand *of) {
    const tw_tensor *tensor = of->tensor;
    fputs("        .type = TW_GOLDEN_", stream);
    put_upper(stream, tw_type_names[tensor->type]);
    fprintf(stream, ", .rank = %" PRIu32 ", .shape = {", tensor->rank);
    for (size_t axis = 0; axis < tensor->rank; axis++) {
        fprintf(stream, "%s%zu", axis > 0 ? ", " : "", tensor->shape[axis]);
    }
    fprintf(stream, "}, .count = %zu,\n", tw_tensor_count(tensor));
    if (has_channel_scales(tensor)) {
        fprintf(stream, "        .channel_scales = %s_channel_scales,\n", of->name);
    } else if (tw_type_is_quantized(tensor->type)) {
        fprintf(stream, "        .scale = %af, .zero_point = %" PRId32 ",\n",
                tensor->quantization.scale, tensor->quantization.zero_point);
    }
    for (const array *values = of->arrays; values < of->arrays + MOST_ARRAYS; values++) {
        if (values->data != NULL) {
            fprintf(stream, "        .%s = %s_%s,\n", values->member, of->name, values->member);
        }
    }
}

// Returns the number of outputs.
static size_t put_vector(FILE *stream, const tw_golden *golden) {
    const char *name = golden->name;
    const tw_op *op = golden->c->problem.op;
    fprintf(stream, "\nextern const struct tw_golden_vector %s;\n", name);
    fprintf(stream, "const struct tw_golden_vector %s = {\n    .name = \"%s\",\n", name, name);
    fputs("    .case_line = \"", stream);
    put_inert(stream, golden->line, LONGEST_STRING);
    fprintf(stream, "\",\n    .op = \"%s\",\n", op->name);
    if (op->field_count > 0) {
        fprintf(stream, "    .params = &%s_params,\n", name);
    }
    size_t counts[2] = {0};
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const operand next = operand_in(golden, slot);
        const bool is_output = tw_slot_is_output(slot);
        if (next.tensor->rank > 0) {
            fprintf(stream, "    .%s[%zu] = {\n", is_output ? "outputs" : "inputs",
                    counts[is_output]++);
            put_tensor(stream, &next);
            fputs("    },\n", stream);
        }
    }
    fprintf(stream, "    .input_count = %zu,\n    .output_count = %zu,\n};\n", counts[0],
            counts[1]);
    return counts[1];
}

static void put_check(FILE *stream, const char *name, size_t outputs) {
    const char *second = outputs > 1 ? ", const void *output1" : "";
    fputs("\n/* Returns the number of wrong elements. */\n", stream);
    fprintf(stream, "size_t %s_check(const void *output0%s);\n", name, second);
    fprintf(stream, "size_t %s_check(const void *output0%s) {\n    return ", name, second);
    for (size_t i = 0; i < outputs; i++) {
        fprintf(stream, "%stw_golden_check(&%s.outputs[%zu], output%zu, NULL)",
                i > 0 ? " +\n           " : "", name, i, i);
    }
    fputs(";\n}\n", stream);
}

static void put_provenance(FILE *stream) {
    fprintf(stream, "/* twincheck %s, vector format %d */\n", TW_VERSION, TW_VECTOR_FORMAT);
}

static void put_comment(FILE *stream, const char *label, const char *text) {
    fprintf(stream, "/* %s: ", label);
    put_inert(stream, text, SIZE_MAX);
    fputs(" */\n", stream);
}

static bool write_source(FILE *stream, const void *context, tw_error *error) {
    (void)error;
    const tw_golden *golden = context;
    put_provenance(stream);
    if (golden->title != NULL) {
        put_comment(stream, "name", golden->title);
    }
    put_comment(stream, "case", golden->line);
    for (const char *const *line = tw_c_preamble; *line != NULL; line++) {
        fprintf(stream, "%s\n", *line);
    }
    if (golden->c->problem.op->field_count > 0) {
        put_params(stream, golden);
    }
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const operand next = operand_in(golden, slot);
        if (next.tensor->rank > 0) {
            put_arrays(stream, &next);
        }
    }
    put_check(stream, golden->name, put_vector(stream, golden));
    return true;
}

static bool write_file(tw_set *set, const tw_golden *golden, tw_error *error) {
    return tw_set_add(set, NULL, write_source, golden, error);
}

// The length of the vector's name, or 0 if the file is not a vector's.
static int stem_length(const char *file) {
    const size_t length = strspn(file, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return strcmp(file + length, ".c") == 0 ? (int)length : 0;
}

static bool put_include(void *stream, const tw_digest *digest, const char *file, tw_error *error) {
    (void)digest, (void)error;
    if (stem_length(file) > 0) {
        fprintf(stream, "#include \"%s\"\n", file);
    }
    return true;
}

static bool put_address(void *stream, const tw_digest *digest, const char *file, tw_error *error) {
    (void)digest, (void)error;
    if (stem_length(file) > 0) {
        fprintf(stream, "    &%.*s,\n", stem_length(file), file);
    }
    return true;
}

static bool write_index(FILE *stream, const void *set, tw_error *error) {
    put_provenance(stream);
    fputs("/* Every vector of the set. Include this in one file only. */\n", stream);
    const bool ok = tw_set_list(set, put_include, stream, error);
    fputs("\nextern const struct tw_golden_vector *const tw_golden_vectors[];\n"
          "const struct tw_golden_vector *const tw_golden_vectors[] = {\n",
          stream);
    if (!ok || !tw_set_list(set, put_address, stream, error)) {
        return false;
    }
    fputs("    NULL,\n};\n", stream);
    return true;
}

const tw_golden_format tw_c_format = {
    .name = "c",
    .suffix = ".c",
    .write = write_file,
    .index = "all_vectors.h",
    .write_index = write_index,
};
