// The options of all commands. Each is declared once, and a command lists those that it takes.
#pragma once

#include "selection.h"

typedef struct tw_words {
    const char **items;
    size_t count;
} tw_words;

typedef struct tw_options {
    const char *program; // how to start twincheck again, for commands that it prints
    tw_words arguments;  // what is not an option
    bool help;

    tw_selectors selectors;
    bool has_selectors; // one of them was given
    bool has_cases;
    bool random_seed;

    const tw_target *target;
    tw_words runners, cpus;
    const char *qemu, *exec;
    const char *sysroot, *library_path;
    const char *kernels;
    bool require_all;
    size_t jobs;
    double timeout;

    bool reference_only;
    const char *contract;

    const char *out, *format, *name;
    bool cover, force;

    const char *known;
    bool strict_known;
    bool no_shrink;
    double shrink_time;

    bool coverage;
    double explore; // seconds
    size_t explore_cases;

    const char *cycles, *baseline;
    double threshold;

    const char *good, *bad, *build;
    double slower; // negative unless given

    const char *json, *junit, *html, *lcov, *keep;
} tw_options;

// `accepted` is a space-separated list of option names. argv[0] is the command's name.
bool tw_parse_options(int argc, char **argv, const char *accepted, tw_options *options,
                      tw_error *error);
void tw_options_free(tw_options *options);

// Replaces the usual help, where an option means something else to one command.
typedef struct tw_option_help {
    const char *name, *help;
} tw_option_help;
enum { TW_MOST_OWN_HELP = 2 };

// `argument` is null for a switch.
typedef void tw_option_visitor(const char *name, const char *argument, const char *help);
void tw_visit_options(const char *accepted, const tw_option_help own[TW_MOST_OWN_HELP],
                      tw_option_visitor *visit);

static inline bool tw_explores(const tw_options *options) {
    return options->explore > 0 || options->explore_cases > 0;
}

// There is a launch for each --cpu, or one if there is none.
size_t tw_launch_count(const tw_options *options);
// Of the first --runner.
tw_launch tw_launch_for(const tw_options *options, size_t index);
