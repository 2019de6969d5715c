// Picks the command, and looks after help and the exit status.
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "command.h"
#include "manual.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const tw_command *const commands[] = {
    &tw_run_command,      //
    &tw_replay_command,   //
    &tw_verify_command,   //
    &tw_golden_command,   //
    &tw_selftest_command, //
    &tw_bench_command,    //
    &tw_bisect_command,   //
    &tw_merge_command,    //
    &tw_list_command,     //
};

tw_exit tw_complain(const tw_error *error) {
    fputs("twincheck: ", stderr);
    tw_put_visible_line(error->message, stderr);
    return TW_EXIT_BROKEN;
}

static void print_usage(FILE *stream) {
    fputs("Usage: twincheck COMMAND [OPTION...]\n\n"
          "Checks Arm tensor kernels against a scalar reference.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < TW_COUNT(commands); i++) {
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs(
        "\n`twincheck COMMAND --help` shows a command's options.\n"
        "Exit status: 0 all passed; 1 something failed; 2 bad usage, bad input, a broken set-up,\n"
        "or a kernel went unchecked.\n",
        stream);
}

static void print_option(const char *name, const char *argument, const char *help) {
    printf("  --%s %-*s %s\n", name, 21 - (int)strlen(name), argument != NULL ? argument : "",
           help);
}

static void print_command_help(const tw_command *command) {
    printf("Usage: twincheck %s [OPTION...]%s%s\n\n", command->name,
           command->arguments != NULL ? " " : "",
           command->arguments != NULL ? command->arguments : "");
    printf("%c%s.\n%s\nOptions:\n", command->summary[0] - 'a' + 'A', command->summary + 1,
           command->details != NULL ? command->details : "");
    tw_visit_options(command->options, command->own_help, print_option);
}

static const tw_command *find_command(const char *name, tw_error *error) {
    tw_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < TW_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            return commands[i];
        }
        tw_suggest(&suggestion, commands[i]->name);
    }
    if (name[0] == '-') {
        tw_error_set(error, "expected a command before '%s', such as `twincheck run %s`", name,
                     name);
    } else if (suggestion.best != NULL) {
        tw_error_set(error, "unknown command '%s'; did you mean %s?", name, suggestion.best);
    } else {
        tw_error_set(error, "unknown command '%s'; see `twincheck --help`", name);
    }
    return NULL;
}

// A path is made absolute, so that a printed command works from any directory.
static char *name_program(const char *started_as) {
    const char *wrapper = getenv("TWINCHECK_COMMAND");
    const char *name = wrapper != NULL ? wrapper : started_as;
    char *path = wrapper == NULL && strchr(name, '/') != NULL ? realpath(name, NULL) : NULL;
    return path != NULL ? path : tw_duplicate_string(name);
}

static bool check_usage(const tw_command *command, const tw_options *options, tw_error *error) {
    if (command->arguments == NULL && options->arguments.count > 0) {
        return TW_FAIL(error, "%s takes only options, but found '%s'", command->name,
                       options->arguments.items[0]);
    }
    return options->runners.count <= 1 || command->many_runners ||
           TW_FAIL(error, "--runner is given twice");
}

static tw_exit run_command(const tw_command *command, int argc, char **argv) {
    tw_options options;
    tw_error error;
    tw_exit status = TW_EXIT_PASSED;
    if (!tw_parse_options(argc - 1, argv + 1, command->options, &options, &error) ||
        !check_usage(command, &options, &error)) {
        status = tw_complain(&error);
    } else if (options.help) {
        print_command_help(command);
    } else {
        if (options.random_seed) {
            fprintf(stderr, "seed %llu\n", (unsigned long long)options.selectors.seed);
        }
        char *program = name_program(argv[0]);
        options.program = program;
        status = command->run(&options);
        free(program);
    }
    tw_options_free(&options);
    return status;
}

static tw_exit dispatch(int argc, char **argv) {
    tw_error error;
    if (argc < 2) {
        print_usage(stderr);
        return TW_EXIT_BROKEN;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("twincheck " TW_VERSION);
        return TW_EXIT_PASSED;
    }
    if (strcmp(argv[1], "--manual") == 0) {
        tw_print_manual(commands, TW_COUNT(commands));
        return TW_EXIT_PASSED;
    }
    const bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
                            strcmp(argv[1], "help") == 0;
    if (wants_help && argc == 2) {
        print_usage(stdout);
        return TW_EXIT_PASSED;
    }
    const tw_command *command = find_command(argv[wants_help ? 2 : 1], &error);
    if (command == NULL) {
        return tw_complain(&error);
    }
    if (wants_help) {
        print_command_help(command);
        return TW_EXIT_PASSED;
    }
    return run_command(command, argc, argv);
}

int main(int argc, char **argv) {
    tw_catch_interrupts();
    tw_exit status = dispatch(argc, argv);
    if (!tw_flush(stdout)) {
        tw_error error;
        tw_error_set(&error, "cannot write to standard output: %s", strerror(errno));
        status = tw_complain(&error);
    }
    tw_resume_interrupt();
    return (int)status;
}
