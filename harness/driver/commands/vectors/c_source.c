// Vectors as freestanding C99: a file each, and a header that gathers them.
#include "c_text.h"
#include "cases/registry.h"
#include "golden.h"

#include <inttypes.h>
#include <twincheck/problem.h>

enum { ITEMS_PER_LINE = 8, LONGEST_STRING = 4095 }; // C99 promises no longer a literal

typedef struct operand {
    const tw_tensor *tensor;
    char name[128];
    tw_limit values;
    const tw_limits *limits;
    size_t other_count;
} operand;

static operand operand_in(const tw_golden *golden, size_t slot) {
    static const tw_limits none;
    const tw_tensor *tensor = tw_problem_tensor(&golden->c->problem, slot);
    const size_t index = tw_slot_index(slot);
    const bool is_output = tw_slot_is_output(slot);
    operand found = {
        .tensor = tensor,
        .values = {"data", *tensor,
                   is_output ? golden->expectation.outputs[index].stored
                             : golden->inputs.data[index]},
        .limits = is_output ? &golden->limits[index] : &none,
        .other_count = is_output ? golden->expectation.others[index].expected.count : 0,
    };
    snprintf(found.name, sizeof found.name, "%s_%s%zu", golden->name,
             is_output ? "output" : "input", index);
    return found;
}

static void put_array(FILE *stream, const operand *of, const tw_limit *values) {
    const tw_type type = values->tensor.type;
    const size_t count = tw_tensor_count(&values->tensor);
    const size_t size = tw_type_size(type);
    fprintf(stream, "\nstatic const %s %s_%s[] = {", tw_type_row(type)->c, of->name, values->name);
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = tw_load_bits(values->data, size, i);
        fputs(i % ITEMS_PER_LINE == 0 ? "\n    " : " ", stream);
        if (tw_type_is_float(type)) {
            fprintf(stream, "0x%0*" PRIx32 ",", 2 * (int)size, bits);
        } else {
            fprintf(stream, "%" PRId32 ",", tw_ordinal(type, bits));
        }
    }
    fputs(count > 0 ? "\n};\n" : "0}; /* C has no empty array */\n", stream);
}

static bool has_channel_scales(const tw_tensor *tensor) {
    return tensor->quantization.channel_scales != NULL && tensor->shape[0] > 0;
}

static void put_arrays(FILE *stream, const operand *of) {
    put_array(stream, of, &of->values);
    for (size_t i = 0; i < of->limits->count; i++) {
        put_array(stream, of, &of->limits->arrays[i]);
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
    tw_put_upper(stream, tw_type_names[tensor->type]);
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
    fprintf(stream, "        .data = %s_data,\n", of->name);
    for (size_t i = 0; i < of->limits->count; i++) {
        const char *member = of->limits->arrays[i].name;
        fprintf(stream, "        .%s = %s_%s,\n", member, of->name, member);
    }
    if (of->other_count > 0) {
        fprintf(stream, "        .other_count = %zu,\n", of->other_count);
    }
}

static void put_vector(FILE *stream, const tw_golden *golden) {
    const char *name = golden->name;
    const tw_op *op = golden->c->problem.op;
    fprintf(stream, "\nextern const struct tw_golden_vector %s;\n", name);
    fprintf(stream, "const struct tw_golden_vector %s = {\n    .name = \"%s\",\n", name, name);
    fputs("    .case_line = \"", stream);
    tw_put_inert(stream, golden->line, LONGEST_STRING);
    fprintf(stream, "\",\n    .op = \"%s\",\n", op->name);
    if (op->field_count > 0) {
        fprintf(stream, "    .params = &%s_params,\n", name);
    }
    size_t counts[2] = {0};
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const operand next = operand_in(golden, slot);
        const bool is_output = tw_slot_is_output(slot);
        if (next.tensor->rank > 0) {
            counts[is_output] = tw_slot_index(slot) + 1;
            fprintf(stream, "    .%s[%zu] = {\n", is_output ? "outputs" : "inputs",
                    tw_slot_index(slot));
            put_tensor(stream, &next);
            fputs("    },\n", stream);
        }
    }
    fprintf(stream, "    .input_count = %zu,\n    .output_count = %zu,\n};\n", counts[0],
            counts[1]);
}

static void put_check(FILE *stream, const tw_golden *golden) {
    const char *name = golden->name;
    tw_text parameters = {0};
    tw_text sum = {0};
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (golden->c->problem.outputs[i].rank > 0) {
            tw_text_separate(&parameters, ", ");
            tw_text_add(&parameters, "const void *output%zu", i);
            tw_text_separate(&sum, " +\n           ");
            tw_text_add(&sum, "tw_golden_check(&%s.outputs[%zu], output%zu, NULL)", name, i, i);
        }
    }
    fputs("\n/* Returns the number of wrong elements. */\n", stream);
    fprintf(stream, "size_t %s_check(%s);\n", name, tw_text_string(&parameters));
    fprintf(stream, "size_t %s_check(%s) {\n    return %s;\n}\n", name, tw_text_string(&parameters),
            tw_text_string(&sum));
    tw_text_free(&parameters);
    tw_text_free(&sum);
}

static void put_provenance(FILE *stream) {
    fprintf(stream, "/* twincheck %s, vector format %d */\n", TW_VERSION, TW_VECTOR_FORMAT);
}

static void put_comment(FILE *stream, const char *label, const char *text) {
    fprintf(stream, "/* %s: ", label);
    tw_put_inert(stream, text, SIZE_MAX);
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
    tw_put_c_preamble(stream);
    tw_declare_c_params(stream, golden->c->problem.op);
    tw_define_c_params(stream, golden->name, &golden->c->problem);
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const operand next = operand_in(golden, slot);
        if (next.tensor->rank > 0) {
            put_arrays(stream, &next);
        }
    }
    put_vector(stream, golden);
    put_check(stream, golden);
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
    // These come first, since the set may have files of an earlier release, which declare less.
    tw_put_c_preamble(stream);
    for (size_t i = 0; i < tw_registered_count(); i++) {
        tw_declare_c_params(stream, tw_registered_op(i));
    }
    fputs("\n", stream);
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
