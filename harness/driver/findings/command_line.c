#include "command_line.h"

#include "cases/module.h"
#include "judge/known.h"

static void add_option(tw_text *out, const char *name, const char *value) {
    if (value != NULL) {
        tw_text_add(out, " --%s ", name);
        tw_text_add_shell_word(out, value);
    }
}

// A name that cannot be shown as it is gives way to a pattern, which can be pasted.
static void add_kernel_option(tw_text *out, const char *kernel) {
    tw_text pattern = {0};
    for (const char *c = kernel; c != NULL && *c != '\0' && pattern.length == 0; c++) {
        if (tw_hidden_length(c) > 0) {
            tw_known_add_name(&pattern, kernel);
        }
    }
    add_option(out, "kernel", pattern.length > 0 ? pattern.characters : kernel);
    tw_text_free(&pattern);
}

void tw_add_command_line(tw_text *out, const char *program, const char *command,
                         const tw_launch *launch, const char *kernel, const char *argument) {
    tw_text_add_shell_word(out, program);
    tw_text_add(out, " %s", command);
    tw_add_module_options(out);
    add_option(out, "target", launch->target != NULL ? launch->target->name : NULL);
    add_option(out, "runner", launch->runner);
    add_option(out, "exec", launch->exec);
    add_option(out, "qemu", launch->qemu);
    add_option(out, "sysroot", launch->sysroot);
    add_option(out, "library-path", launch->library_path);
    add_option(out, "cpu", launch->cpu);
    if (launch->timeout > 0) {
        tw_text_add(out, " --timeout %g", launch->timeout);
    }
    add_kernel_option(out, kernel);
    tw_text_add(out, " ");
    tw_text_add_shell_word(out, argument);
}
