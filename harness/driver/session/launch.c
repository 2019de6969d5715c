#include "launch.h"

#include "base/memory.h"
#include "base/tool.h"
#include "libraries.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// Looks in a build directory's layout, then in an installed one, wherever that has been moved.
static char *locate_by_name(const char *name) {
    static const char *const folders[] = {".", "runners/adapters", TW_RUNNERS_FROM_BIN};
    char *self = realpath("/proc/self/exe", NULL);
    char *found = NULL;
    for (size_t i = 0; self != NULL && found == NULL && i < sizeof folders / sizeof *folders; i++) {
        tw_text path = {0};
        tw_text_add(&path, "%.*s/%s/twincheck-runner%s%s", (int)(strrchr(self, '/') - self), self,
                    folders[i], name[0] != '\0' ? "-" : "", name);
        found = is_file(path.characters) ? realpath(path.characters, NULL) : NULL;
        tw_text_free(&path);
    }
    free(self);
    return found;
}

char *tw_locate_runner(const char *runner, tw_error *error) {
    const bool built_in = runner == NULL || strcmp(runner, "neon") == 0;
    char *path = NULL;
    if (built_in || strchr(runner, '/') == NULL) {
        path = locate_by_name(built_in ? "" : runner);
    }
    if (path == NULL && !built_in && is_file(runner)) {
        path = realpath(runner, NULL);
    }
    if (path == NULL && built_in) {
        tw_error_set(error,
                     "this build has no runner, which is an aarch64 program: use cross/run, "
                     "build with --cross-file cross/aarch64.ini, or give --runner or --exec");
    } else if (path == NULL) {
        tw_error_set(error,
                     "--runner %s: no such file, and no runner of that name is installed "
                     "(cross/run builds acl, xnnpack and armnn on first use)",
                     runner);
    }
    return path;
}

typedef struct program {
    bool is_script;
    char loader[PATH_MAX]; // empty unless it is linked dynamically
} program;

static bool inspect(const char *path, program *found, tw_error *error) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return TW_FAIL(error, "%s: %s", path, strerror(errno));
    }
    Elf64_Ehdr header = {0};
    const bool whole = fread(&header, 1, sizeof header, file) == sizeof header;
    const bool elf = whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    found->is_script = !elf;
    Elf64_Phdr segment;
    for (size_t i = 0; elf && i < header.e_phnum; i++) {
        if (fseek(file, (long)(header.e_phoff + i * sizeof segment), SEEK_SET) == 0 &&
            fread(&segment, sizeof segment, 1, file) == 1 && segment.p_type == PT_INTERP &&
            fseek(file, (long)segment.p_offset, SEEK_SET) == 0) {
            found->loader[fread(found->loader, 1, sizeof found->loader - 1, file)] = '\0';
        }
    }
    fclose(file);
    if (elf && header.e_machine != EM_AARCH64) {
        return TW_FAIL(error, "%s is built for %s; a runner must be an aarch64 program", path,
                       header.e_machine == EM_X86_64 ? "x86-64" : "another architecture");
    }
    if (!elf && memcmp(header.e_ident, "#!", 2) != 0) {
        return TW_FAIL(error, "%s is neither an aarch64 program nor a script", path);
    }
    return access(path, X_OK) == 0 || TW_FAIL(error, "%s is not executable", path);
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

static bool add_emulator(const tw_launch *launch, tw_start *start, tw_error *error) {
    const char *qemu = launch->qemu != NULL ? launch->qemu : getenv("TWINCHECK_QEMU");
    if (qemu == NULL) {
        qemu = is_on_path("qemu-aarch64-static") ? "qemu-aarch64-static" : "qemu-aarch64";
    }
    if (!is_on_path(qemu)) {
        return TW_FAIL(error,
                       "cannot find QEMU (%s): install qemu-user-static, name one with --qemu, "
                       "or reach real hardware with --exec",
                       qemu);
    }
    start->emulated = true;
    start->cpu = launch->cpu != NULL ? launch->cpu : TW_DEFAULT_CPU;
    tw_start_add(start, qemu);
    tw_start_add(start, "-cpu");
    tw_start_add(start, start->cpu);
    for (const char *const *extra = launch->qemu_arguments; extra != NULL && *extra != NULL;
         extra++) {
        tw_start_add(start, *extra);
    }
    return true;
}

static bool needs_emulator(const tw_launch *launch) {
#ifdef __aarch64__
    return launch->cpu != NULL || launch->qemu != NULL || launch->qemu_arguments != NULL ||
           getenv("TWINCHECK_QEMU") != NULL;
#else
    (void)launch;
    return true;
#endif
}

const char *tw_launch_name(const tw_launch *launch) {
    const char *name = launch->exec != NULL ? launch->exec : launch->runner;
    return name != NULL ? name : "neon";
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
    char *path = tw_locate_runner(launch->runner, error);
    program runner = {0};
    bool ok = path != NULL && inspect(path, &runner, error);
    if (ok && runner.is_script) {
        const char *option = launch->cpu != NULL ? "--cpu" : tw_option_for_programs(launch);
        start->cpu = "exec";
        ok = option == NULL || TW_FAIL(error, "%s is a script, so %s cannot apply", path, option);
    } else if (ok && needs_emulator(launch)) {
        ok = add_emulator(launch, start, error);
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
