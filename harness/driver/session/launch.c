#include "launch.h"

#include "base/memory.h"
#include "base/tool.h"
#include "libraries.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <twincheck/status.h>
#include <unistd.h>

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_built_for(const char *path, const tw_target *target) {
    tw_program program;
    tw_error ignored;
    return tw_inspect_program(path, &program, &ignored) &&
           (program.target == NULL || program.target == target);
}

// Looks in a build directory's layout, then in an installed one, wherever that has been moved. In
// each, the runners of further targets lie in folders of their names.
static char *locate_by_name(const char *name, const tw_target *target) {
    static const char *const folders[] = {".", "runners/adapters", TW_RUNNERS_FROM_BIN};
    char *self = realpath("/proc/self/exe", NULL);
    char *found = NULL;
    for (size_t i = 0; self != NULL && found == NULL && i < 2 * TW_COUNT(folders); i++) {
        tw_text path = {0};
        tw_text_add(&path, "%.*s/%s/%s/twincheck-runner%s%s", (int)(strrchr(self, '/') - self),
                    self, folders[i / 2], i % 2 == 1 && target != NULL ? target->name : ".",
                    name[0] != '\0' ? "-" : "", name);
        if (is_file(path.characters) && (target == NULL || is_built_for(path.characters, target))) {
            found = realpath(path.characters, NULL);
        }
        tw_text_free(&path);
    }
    free(self);
    return found;
}

// The absolute path, to be freed; null if there is none.
static char *locate_runner(const tw_launch *launch, tw_error *error) {
    const char *runner = launch->runner;
    const bool built_in =
        runner == NULL ||
        strcmp(runner, tw_launch_name(&(tw_launch){.target = launch->target})) == 0;
    char *path = NULL;
    if (built_in || strchr(runner, '/') == NULL) {
        path = locate_by_name(built_in ? "" : runner, launch->target);
    }
    if (path == NULL && !built_in && is_file(runner)) {
        path = realpath(runner, NULL);
    }
    const char *target = (launch->target != NULL ? launch->target : tw_targets)->name;
    if (path == NULL && built_in) {
        tw_error_set(error,
                     "this build has no runner for %s: use cross/run, build with --cross-file "
                     "cross/%s.ini, or give --runner or --exec",
                     target, target);
    } else if (path == NULL && tw_is_32_bit(launch->target)) {
        tw_error_set(error,
                     "--runner %s: no such file, and no runner of that name is installed for %s",
                     runner, target);
    } else if (path == NULL) {
        tw_error_set(error,
                     "--runner %s: no such file, and no runner of that name is installed "
                     "(cross/run builds adapters, such as acl-24, on first use)",
                     runner);
    }
    return path;
}

void tw_start_add(tw_start *start, const char *argument) {
    start->arguments = tw_resize((void *)start->arguments, start->count + 2, sizeof(char *));
    start->arguments[start->count++] = tw_duplicate_string(argument);
    start->arguments[start->count] = NULL;
}

static bool is_on_path(const char *name) {
    char *path = tw_find_tool(name);
    const bool found = path != NULL || (strchr(name, '/') != NULL && access(name, X_OK) == 0);
    free(path);
    return found;
}

static void add_all(tw_start *start, const char *const *arguments) {
    for (; arguments != NULL && *arguments != NULL; arguments++) {
        tw_start_add(start, *arguments);
    }
}

// Null unless the user names one.
static const char *chosen_emulator(const tw_launch *launch, const tw_target *target) {
    return launch->qemu != NULL || tw_is_32_bit(target) ? launch->qemu : getenv("TWINCHECK_QEMU");
}

// Whether --cpu names this model, with or without properties after it.
static bool is_model(const char *cpu, const char *model) {
    return strcspn(cpu, ",") == strlen(model) && strncmp(cpu, model, strlen(model)) == 0;
}

// QEMU refuses these too, or aborts, but does not say that the target is the cause.
static bool check_cpu(const char *cpu, const tw_target *target, tw_error *error) {
    if (cpu == NULL || is_model(cpu, target->cpu)) {
        return true;
    }
    for (const tw_target *other = tw_targets; other < tw_targets + TW_COUNT(tw_targets); other++) {
        if (tw_is_32_bit(other) && is_model(cpu, other->cpu)) {
            return TW_FAIL(error, "--cpu %s is for --target %s, and the runner is for %s", cpu,
                           other->name, target->name);
        }
    }
    return target->board == NULL ||
           TW_FAIL(error, "--cpu %s: the runner is for %s, whose board has no other core", cpu,
                   target->name);
}

static bool add_emulator(const tw_launch *launch, tw_start *start, tw_error *error) {
    const tw_target *target = start->target;
    char static_build[32];
    snprintf(static_build, sizeof static_build, "%s-static", target->emulator);
    const char *qemu = chosen_emulator(launch, target);
    if (qemu == NULL) {
        qemu = is_on_path(static_build) ? static_build : target->emulator;
    }
    if (!is_on_path(qemu)) {
        return TW_FAIL(error,
                       "cannot find QEMU (%s): install %s, name one with --qemu, or reach real "
                       "hardware with --exec",
                       qemu, target->package);
    }
    start->emulated = true;
    start->cpu = launch->cpu != NULL ? launch->cpu : target->cpu;
    add_all(start, (const char *const[]){qemu, "-cpu", start->cpu, NULL});
    add_all(start, launch->qemu_arguments);
    if (target->board != NULL) { // semihosting gives the runner QEMU's own standard streams
        add_all(start, (const char *const[]){"-M", target->board, "-display", "none", "-monitor",
                                             "none", "-serial", "none", "-semihosting-config",
                                             "enable=on,target=native", "-kernel", NULL});
    }
    return true;
}

static bool needs_emulator(const tw_launch *launch, const tw_target *target) {
#ifdef __aarch64__
    return tw_is_32_bit(target) || launch->cpu != NULL || launch->qemu_arguments != NULL ||
           chosen_emulator(launch, target) != NULL;
#else
    (void)launch, (void)target;
    return true;
#endif
}

const char *tw_launch_name(const tw_launch *launch) {
    const char *name = launch->exec != NULL ? launch->exec : launch->runner;
    const bool is_m_profile = launch->target != NULL && launch->target->board != NULL;
    return name != NULL ? name : is_m_profile ? launch->target->name : "neon";
}

const char *tw_option_for_programs(const tw_launch *launch) {
    return launch->qemu != NULL           ? "--qemu"
           : launch->sysroot != NULL      ? "--sysroot"
           : launch->library_path != NULL ? "--library-path"
                                          : NULL;
}

bool tw_plan_start(const tw_launch *launch, tw_start *start, tw_error *error) {
    *start = (tw_start){.cpu = launch->exec != NULL ? "exec" : "native"};
    if (launch->exec != NULL) {
        tw_start_add(start, "/bin/sh");
        tw_start_add(start, "-c");
        tw_start_add(start, launch->exec);
        return true;
    }
    char *path = locate_runner(launch, error);
    tw_program runner = {0};
    bool ok = path != NULL && tw_inspect_program(path, &runner, error);
    start->target = runner.target;
    if (ok && runner.target == NULL) {
        const char *option = launch->cpu != NULL ? "--cpu" : tw_option_for_programs(launch);
        start->cpu = "exec";
        ok = option == NULL || TW_FAIL(error, "%s is a script, so %s cannot apply", path, option);
    } else if (ok && launch->target != NULL && launch->target != runner.target) {
        ok = TW_FAIL(error, "%s is built for %s, and --target is %s", path, runner.target->name,
                     launch->target->name);
    } else if (ok && needs_emulator(launch, runner.target)) {
        ok = check_cpu(launch->cpu, runner.target, error) && add_emulator(launch, start, error);
    }
    ok = ok && (runner.loader[0] == '\0' ||
                tw_add_library_arguments(launch, runner.loader, start, error));
    if (ok) {
        tw_start_add(start, path);
    }
    free(path);
    return ok;
}

void tw_start_on_core(tw_start *start, tw_core core) {
    enum { CPU_ARGUMENT = 2 };
    if (!start->emulated) {
        return;
    }
    tw_text cpu = {0};
    tw_text_add(&cpu, "%s%s", start->cpu, core.lacks_fa64 ? ",sme_fa64=off" : "");
    if (core.length == TW_NO_SVE) {
        tw_text_add(&cpu, ",sve=off");
    } else if (core.length != TW_DEFAULT_LENGTH) {
        tw_text_add(&cpu, ",sve-default-vector-length=%zu", tw_length_bytes(core.length));
    }
    free(start->arguments[CPU_ARGUMENT]);
    start->arguments[CPU_ARGUMENT] = tw_text_take(&cpu);
}

// It says "qemu-aarch64 version 7.2.19 (Debian ...)".
void tw_describe_emulator(tw_text *out, const tw_launch *launch) {
    static const char label[] = " version ";
    tw_start start;
    tw_error ignored;
    if (tw_plan_start(launch, &start, &ignored) && start.emulated) {
        tw_text said = {0};
        const char *const arguments[] = {start.arguments[0], "--version", NULL};
        tw_run_tool(&(tw_tool){.arguments = arguments, .output = &said});
        const char *found = strstr(tw_text_string(&said), label);
        const char *version = found != NULL ? found + strlen(label) : "";
        const int length = (int)strspn(version, "0123456789.");
        tw_text_add(out, "QEMU %.*s%s", length, version, length > 0 ? "" : "of unknown version");
        tw_text_free(&said);
    }
    tw_start_free(&start);
}

void tw_start_free(tw_start *start) {
    for (size_t i = 0; i < start->count; i++) {
        free(start->arguments[i]);
    }
    free((void *)start->arguments);
    *start = (tw_start){0};
}
