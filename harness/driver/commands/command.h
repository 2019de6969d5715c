// A command is a table entry.
#pragma once

#include "options.h"
#include "report/report.h"

#define TW_SELECTOR_OPTIONS " op where cases seed shard "
#define TW_RUNNER_OPTIONS " module target runner cpu qemu sysroot library-path exec kernel timeout "
#define TW_FINDING_OPTIONS " known strict-known no-shrink shrink-time "
#define TW_REPORT_OPTIONS " json junit html "

typedef struct tw_command {
    const char *name;
    const char *arguments; // for the usage line; null if it takes none
    const char *summary;
    const char *details; // more help, ending in a newline; or null
    const char *options; // their names, separated by spaces
    tw_option_help own_help[TW_MOST_OWN_HELP];
    bool many_runners; // --runner may be repeated
    tw_exit (*run)(const tw_options *options);
} tw_command;

extern const tw_command tw_run_command;
extern const tw_command tw_replay_command;
extern const tw_command tw_verify_command;
extern const tw_command tw_golden_command;
extern const tw_command tw_selftest_command;
extern const tw_command tw_bench_command;
extern const tw_command tw_bisect_command;
extern const tw_command tw_merge_command;
extern const tw_command tw_list_command;

// Prints the message on standard error, and returns TW_EXIT_BROKEN.
tw_exit tw_complain(const tw_error *error);
