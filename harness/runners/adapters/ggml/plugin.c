#include "plugin.h"

#include "adapter.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// The plug-ins lie beside libggml-base. One may be loaded only on a CPU that has its features.
static void load(tw_ggml_plugin *plugin) {
    Dl_info base;
    char pattern[2 * PATH_MAX + 64]; // the folder is escaped
    glob_t found;
    if (!dladdr((void *)ggml_init, &base)) {
        tw_adapter_abort("cannot tell where libggml-base is");
    }
    char *end = pattern;
    for (const char *c = base.dli_fname; c < strrchr(base.dli_fname, '/'); c++) {
        *end++ = '\\';
        *end++ = *c;
    }
    (void)sprintf(end, "/ggml/backends*/libggml-cpu-%s.so", plugin->name);
    if (glob(pattern, 0, NULL, &found) != 0) {
        (void)fprintf(stderr, "libggml-cpu-%s.so: ", plugin->name);
        tw_adapter_abort("no such plug-in beside libggml-base");
    }
    plugin->library = dlopen(found.gl_pathv[found.gl_pathc - 1], RTLD_NOW | RTLD_LOCAL);
    globfree(&found);
    if (!plugin->library) {
        tw_adapter_abort(dlerror());
    }
    void (*initialize)(void) = (void (*)(void))dlsym(plugin->library, "ggml_cpu_init");
    initialize();
}

void tw_ggml_find(tw_ggml_plugin *plugin, void *function, const char *name, ...) {
    if (!plugin->library) {
        load(plugin);
    }
    char symbol[128];
    va_list arguments;
    va_start(arguments, name);
    (void)vsnprintf(symbol, sizeof symbol, name, arguments);
    va_end(arguments);
    void *address = dlsym(plugin->library, symbol);
    if (!address) {
        tw_adapter_abort(dlerror());
    }
    memcpy(function, (const void *)&address, sizeof address);
}
