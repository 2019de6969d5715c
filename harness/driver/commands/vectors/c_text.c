#include "c_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

void tw_put_inert(FILE *stream, const char *text, size_t most) {
    for (size_t i = 0; i < most && text[i] != '\0'; i++) {
        const unsigned char c = (unsigned char)text[i];
        const bool slash_by_star =
            c == '/' && (text[i + 1] == '*' || (i > 0 && text[i - 1] == '*'));
        putc(c < ' ' || c > '~' || strchr("\\\"?", c) != NULL || slash_by_star ? '_' : c, stream);
    }
}

void tw_put_upper(FILE *stream, const char *word) {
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
        tw_put_upper(stream, words[i]);
    }
}

// What follows a field's name, so that it is no keyword of C.
static const char *suffix_of(const tw_field *field) {
    static const char keywords[] =
        " asm auto bool break case char const continue default do double else enum extern false"
        " float for goto if inline int long register restrict return short signed sizeof static"
        " struct switch true typedef typeof union unsigned void volatile while ";
    char word[64];
    snprintf(word, sizeof word, " %s ", field->name);
    return strstr(keywords, word) != NULL ? "_" : "";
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
    fprintf(stream, "    %s %s%s", field->kind == TW_FIELD_CHOICE ? "}" : types[field->kind],
            field->name, suffix_of(field));
    if (tw_field_capacity(field) > 1) {
        fprintf(stream, "[%" PRIu32 "]", tw_field_capacity(field));
    }
    fputs("; /* ", stream);
    tw_put_inert(stream, field->help != NULL ? field->help : "", SIZE_MAX);
    fprintf(stream, "%s */\n", field->zero != NULL && !field->is_list ? " (all zeros)" : "");
}

static void define_field(FILE *stream, const tw_problem *problem, const tw_field *field) {
    const tw_value value = tw_field_get(field, &problem->params);
    const bool is_array = tw_field_capacity(field) > 1;
    if (field->is_list) {
        fprintf(stream, "    .%s_count = %" PRIu32 ",\n", field->name, value.count);
    }
    fprintf(stream, "    .%s%s = %s", field->name, suffix_of(field), is_array ? "{" : "");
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
    fprintf(stream, "%s%s,\n", value.count == 0 ? "0" : "", is_array ? "}" : "");
}

void tw_declare_c_params(FILE *stream, const tw_op *op) {
    if (op->field_count == 0) {
        return;
    }
    fprintf(stream, "\n#ifndef tw_golden_has_%s\n#define tw_golden_has_%s\nstruct tw_golden_%s {\n",
            op->name, op->name, op->name);
    for (size_t i = 0; i < op->field_count; i++) {
        declare_field(stream, op, &op->fields[i]);
    }
    fputs("};\n#endif\n", stream);
}

void tw_define_c_params(FILE *stream, const char *name, const tw_problem *problem) {
    const tw_op *op = problem->op;
    if (op->field_count == 0) {
        return;
    }
    fprintf(stream, "\nstatic const struct tw_golden_%s %s_params = {\n", op->name, name);
    for (size_t i = 0; i < op->field_count; i++) {
        define_field(stream, problem, &op->fields[i]);
    }
    fputs("};\n", stream);
}
