// Each mistake in a description is refused with its cause.
#include "cases/definition.h"
#include "cases/registry.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void compute(const tw_ref_job *job) {
    (void)job;
}

#define OP .name = "mine", .types = TW_TYPE(TW_F32)
#define FIELD(...)                                                                                 \
    OP, .fields = &(const tw_field){__VA_ARGS__}, .field_count = 1, .params_size = sizeof(size_t)

static void mistakes_are_named(void **state) {
    (void)state;
    const struct {
        tw_op op;
        const char *cause;
    } rows[] = {
        {{.name = "My Op"}, "small letters"},
        {{.name = "mine"}, "needs `types`"},
        {{OP, .inputs = {{"x", .shape = "M,,K"}}}, "input 0: the shape \"M,,K\""},
        {{OP, .inputs = {{"x", .shape = "M, block"}}}, "input 0: the shape"},
        {{OP, .inputs = {{"x", .shape = "M*K"}}}, "input 0: the shape"},
        {{OP, .inputs = {{"x", .shape = "M"}}, .outputs = {{"y", .shape = "N"}}}, "no input"},
        {{OP, .inputs = {{"x", .optional = true}}}, "always exist"},
        {{OP, .inputs = {{.name = "x"}, [2] = {.name = "z"}}}, "the operand before it"},
        {{OP, .inputs = {{.name = "x"}, {"y", .when = "flag"}}}, "`when` must name"},
        {{OP, .inputs = {{.name = "x"}, {"y", .range = "0, 3"}}}, "hold integers"},
        {{OP, .inputs = {{.name = "x"}, {"seed", .optional = true}}}, "'seed' is taken"},
        {{FIELD(.name = "mode")}, "either a `kind` or `choices`"},
        {{FIELD(.name = "n", .kind = TW_FIELD_SIZE)}, "needs a range"},
        {{FIELD(.name = "n", .kind = TW_FIELD_SIZE, .min = 1, .max = 9)}, "default is out"},
        {{FIELD(.name = "n", .kind = TW_FIELD_DOUBLE, .items = 2)}, "does not fit"},
        {{FIELD(.name = "shape", .kind = TW_FIELD_FLAG)}, "'shape' is taken"},
    };
    const tw_reference reference = {.compute = compute};
    for (size_t i = 0; i < TW_COUNT(rows); i++) {
        tw_error error = {""};
        if (tw_check_definition(&(tw_definition){&rows[i].op, &reference, NULL}, &error) ||
            strstr(error.message, rows[i].cause) == NULL) {
            fail_msg("row %zu: got '%s', wanted '%s'", i, error.message, rows[i].cause);
        }
    }
}

static void built_in_ops_keep_the_same_rules(void **state) {
    (void)state;
    for (size_t i = 0; i < tw_registered_count(); i++) {
        const tw_op *op = tw_registered_op(i);
        tw_error error = {""};
        if (!tw_check_definition(&(tw_definition){op, tw_reference_of(op), NULL}, &error)) {
            fail_msg("%s", error.message);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(built_in_ops_keep_the_same_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
