#include "base/memory.h"
#include "cases/line.h"
#include "command.h"
#include "judge/checker.h"
#include "session/lengths.h"

#include <math.h>
#include <stdlib.h>

static void add_names(tw_text *out, const char *const *names, uint32_t mask,
                      const char *separator) {
    const size_t start = out->length;
    for (size_t i = 0; names[i] != NULL; i++) {
        if ((mask >> i & 1) != 0) {
            tw_text_add(out, "%s%s", out->length > start ? separator : "", names[i]);
        }
    }
}

static void put_line(tw_text *line) {
    tw_put_visible_line(tw_text_string(line), stdout);
    tw_text_free(line);
}

static void list_key(const tw_key *key, const tw_op *op) {
    const tw_field *field = key->field;
    const char *const *choices = tw_field_choices(field);
    tw_text line = {0};
    tw_text_add(&line, "  %-12s ", field->name);
    if (choices != NULL) {
        add_names(&line, choices, field->types != 0 ? field->types : UINT32_MAX, "|");
        tw_text_add(&line, "%s", field->help[0] != '\0' ? ": " : "");
    }
    tw_text_add(&line, "%s", field->help);
    const tw_case blank = tw_new_case(op);
    const tw_value usual = tw_key_get(key, &blank);
    const bool has_default = !isnan(usual.items[0]); // NaN leaves it to other keys
    if (field->required) {
        tw_text_add(&line, " (required)");
    } else if ((key->form == TW_KEY_FIELD || key->form == TW_KEY_SEED) && has_default) {
        tw_text_add(&line, " (");
        tw_print_value(&line, field, &usual);
        tw_text_add(&line, ")");
    }
    put_line(&line);
}

static void list_keys(const tw_op *op, bool all) {
    const tw_keys *keys = tw_keys_of(op);
    for (size_t i = 0; i < keys->count; i++) {
        if (all || keys->keys[i].group == TW_KEYS_OP) {
            list_key(&keys->keys[i], op);
        }
    }
}

static void describe_support(tw_text *out, const tw_session *session,
                             const tw_session_kernel *kernel) {
    const bool lacks = (kernel->info->features & ~session->hello.features) != 0;
    const bool lacks_core = (kernel->wanted_lengths[TW_SVE] & ~session->lengths[TW_SVE]) != 0;
    tw_text_add(out, "%s", lacks ? ", which this CPU lacks" : "");
    for (tw_vector_mode mode = 0; mode < TW_VECTOR_MODES; mode++) {
        if (kernel->lengths[mode] != 0) {
            tw_text_add(out, "; at ");
            tw_print_lengths(out, mode, kernel->lengths[mode]);
        }
    }
    if ((tw_newer_qemu_would_help(session) && (lacks || lacks_core)) ||
        (!lacks && tw_is_misemulated(session, kernel))) {
        tw_text_add(out, "; wants " TW_NEWER_QEMU);
    }
}

static void list_kernel(const tw_session *session, const tw_session_kernel *kernel) {
    const tw_kernel_info *info = kernel->info;
    tw_text line = {0};
    tw_text_add(&line, "  kernel       %s: ", info->name);
    add_names(&line, tw_type_names, info->types, "|");
    for (size_t i = 0; i < tw_contract_field_count; i++) {
        const tw_value value = tw_field_get(&tw_contract_fields[i], &info->contract);
        if (value.items[0] != 0) {
            tw_text_add(&line, " %s=", tw_contract_fields[i].name);
            tw_print_value(&line, &tw_contract_fields[i], &value);
        }
    }
    if (info->where[0] != '\0') {
        tw_text_add(&line, "; where %s", info->where);
    }
    if (info->also[0] != '\0') {
        tw_text_add(&line, "; also %s", info->also);
    }
    if (info->features != 0) {
        tw_text_add(&line, "; needs ");
        add_names(&line, tw_cpu_feature_names, info->features, "+");
        describe_support(&line, session, kernel);
    }
    put_line(&line);
}

static void list_op(const tw_op *op, const tw_session *session, const tw_options *options) {
    tw_text line = {0};
    tw_text_add(&line, "%s: ", op->name);
    if (op->summary != NULL) {
        tw_text_add(&line, "%s; ", op->summary);
    }
    add_names(&line, tw_type_names, op->types, "|");
    put_line(&line);
    list_keys(op, options->selectors.ops != NULL);
    for (size_t i = 0; session->kernels != NULL && i < session->hello.kernel_count; i++) {
        const tw_session_kernel *kernel = &session->kernels[i];
        if (kernel->op == op &&
            (options->kernels == NULL || tw_name_matches(options->kernels, kernel->info->name))) {
            list_kernel(session, kernel);
        }
    }
}

static tw_exit list(const tw_options *options) {
    const char *ops = options->selectors.ops;
    const tw_launch launch = tw_launch_for(options, 0);
    bool *named = tw_allocate(tw_registered_count(), sizeof *named);
    tw_session session = {0};
    tw_error error;
    bool ok = ops == NULL || tw_parse_op_list(ops, named, &error);
    if (ok && !tw_session_open(&session, &launch, &error)) {
        // The ops can be listed without the built-in runner.
        ok = launch.runner == NULL && launch.exec == NULL && launch.cpu == NULL &&
             launch.qemu == NULL && launch.target == NULL;
        if (ok) {
            tw_complain(&error);
        }
        tw_session_close(&session);
    }
    // Neither stops the listing.
    if (ok && !tw_patterns_match_session(options->kernels, &session, &error)) {
        tw_complain(&error);
    }
    if (options->cpus.count > 1) {
        fputs("twincheck: list shows one CPU; any --cpu after the first has no effect\n", stderr);
    }
    for (size_t i = 0; ok && i < tw_registered_count(); i++) {
        if (ops == NULL || named[i]) {
            list_op(tw_registered_op(i), &session, options);
        }
    }
    if (ok && ops != NULL) {
        puts("--where and known failures can also test:");
        for (size_t i = 0; i < tw_fact_count; i++) {
            printf("  %-17s %s\n", tw_facts[i].field.name, tw_facts[i].field.help);
        }
    }
    tw_session_close(&session);
    free(named);
    return ok ? TW_EXIT_PASSED : tw_complain(&error);
}

const tw_command tw_list_command = {
    .name = "list",
    .summary = "show the ops, their keys, and a runner's kernels",
    .details = "With --op it shows every key that a case line of those ops can have.\n",
    .options = "op" TW_RUNNER_OPTIONS,
    .run = list,
};
