#include "module.h"

#include "registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local struct {
    const tw_op *volatile op;
    const char *volatile part;
} running;

void tw_blame_crashes_on(const tw_op *op, const char *part) {
    running.op = op;
    running.part = part;
}

static void on_crash(int number) {
    if (running.part == NULL || tw_module_of(running.op) == NULL) {
        raise(number); // the handler has been reset
        return;
    }
    const char *const words[] = {
        "twincheck: ", tw_module_of(running.op), ": the ", running.part, " of ", running.op->name,
        " crashed: ",  sigdescr_np(number),      "\n"};
    for (size_t i = 0; i < TW_COUNT(words) && write(STDERR_FILENO, words[i], strlen(words[i])) >= 0;
         i++) {
    }
    _exit(2);
}

static void catch_crashes(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND | SA_NODEFER};
    for (size_t i = 0; i < TW_COUNT(crashes); i++) {
        sigaction(crashes[i], &action, NULL);
    }
}

static bool open_module(const char *file, const tw_module **module, tw_error *error) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        return TW_FAIL(error,
                       "cannot load it; a module is a shared library for the machine that runs "
                       "twincheck, not for the runner's (%s)",
                       dlerror());
    }
    *module = dlsym(library, "twincheck_module");
    if (*module == NULL) {
        return TW_FAIL(error, "it has no TW_MODULE(...)");
    }
    return (*module)->layout == TW_MODULE_LAYOUT ||
           TW_FAIL(error, "it was built for another release; rebuild it against twincheck %s",
                   TW_VERSION);
}

bool tw_load_module(const char *path, tw_error *error) {
    char *file = realpath(path, NULL); // dlopen would search for a bare name
    const tw_module *module = NULL;
    bool ok =
        file != NULL ? open_module(file, &module, error) : TW_FAIL(error, "%s", strerror(errno));
    size_t registered = 0; // the registry keeps the name
    while (ok && registered < module->count) {
        ok = tw_register(&module->definitions[registered], file, error);
        registered += ok;
    }
    if (registered == 0) {
        free(file);
    }
    catch_crashes();
    return ok;
}

void tw_add_module_options(tw_text *command) {
    for (size_t i = 0; i < tw_registered_count(); i++) {
        const char *module = tw_module_of(tw_registered_op(i));
        size_t first = 0;
        while (tw_module_of(tw_registered_op(first)) != module) {
            first++;
        }
        if (module != NULL && first == i) {
            tw_text_add(command, " --module ");
            tw_text_add_shell_word(command, module);
        }
    }
}
