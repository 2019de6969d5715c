#include "manual.h"

#include <ctype.h>
#include <string.h>

static const char opening[] =
    ".TH TWINCHECK 1 \"\" \"twincheck " TW_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "twincheck \\- check Arm tensor kernels against a scalar reference\n"
    ".SH SYNOPSIS\n"
    ".B twincheck\n.I COMMAND\n.RI [ OPTION ...]\n.br\n"
    ".B twincheck\n.BR \\-\\-help \" | \" \\-\\-version \" | \" \\-\\-manual\n"
    ".SH DESCRIPTION\n"
    "twincheck draws test cases, works out which results are acceptable, and judges what\n"
    "kernels give. The kernels are in a\n.IR runner ,\n"
    "an Arm program that runs under QEMU, natively or on a board.\n"
    "The built-in runner holds twincheck's own NEON kernels.\n"
    "To make your own, link them with the pkg-config package\n.BR twincheck\\-runner .\n"
    ".PP\nA\n.I case line\n"
    "is an op and KEY=VALUE words. It fixes a case completely, data included.\n"
    ".B twincheck list \\-\\-op\n.I OP\nshows the keys.\n"
    ".SH COMMANDS\n"
    "An option's default is in parentheses.\n";

static const char *const statuses[][2] = {
    {"0", "Everything passed."},
    {"1", "Something failed."},
    {"2", "Bad usage, bad input, a broken set-up, nothing checked, or a kernel unchecked."},
};

static const char *const variables[][2] = {
    {"TWINCHECK_QEMU", "The emulator for aarch64, unless --qemu names one."},
    {"QEMU_LD_PREFIX",
     "Where a dynamically linked runner finds its C library, unless --sysroot says."},
    {"TWINCHECK_COMMAND", "What to call twincheck in the commands that it prints."},
    {"TWINCHECK_COMPILER", "gcc or clang, for the runners that bisect builds without --build."},
    {"LLVM_MCA", "The llvm-mca that bench --cycles runs."},
    {"NO_COLOR", "Turns colour off, unless empty."},
    {"TMPDIR", "Where temporary folders go."},
};

static const char *const files[][2] = {
    {TW_RUNNERS_FROM_BIN "/twincheck-runner",
     "The built-in runner, relative to the folder that holds twincheck."},
    {TW_RUNNERS_FROM_BIN "/twincheck-runner-NAME", "The runner for --runner NAME."},
    {TW_RUNNERS_FROM_BIN "/TARGET/", "The same runners for a 32-bit --target."},
};

static const char closing[] =
    ".SH SEE ALSO\n"
    ".BR \"twincheck\\-import\\-onnx \\-\\-help\" ,\n"
    "and the manual in share/doc/twincheck under the prefix. Start with your\\-kernels.md.\n";

// Escapes what roff would obey or restyle, so that commands can be copied from the page.
static void print_escaped(const char *text) {
    static const char special[] = "\\-'`\"^~";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(dq", "\\(ha", "\\(ti"};
    for (const char *at = text; *at != '\0'; at++) {
        if (at == text || at[-1] == '\n') {
            fputs(strncmp(at, "Example", strlen("Example")) == 0 ? ".PP\n" : "\\&", stdout);
        }
        const char *found = strchr(special, *at);
        if (found != NULL) {
            fputs(escapes[found - special], stdout);
        } else {
            putchar(*at);
        }
    }
}

static void print_between(const char *before, const char *text, const char *after) {
    if (text != NULL) {
        fputs(before, stdout);
        print_escaped(text);
        fputs(after, stdout);
    }
}

static void print_option(const char *name, const char *argument, const char *help) {
    print_between(".TP\n\\fB\\-\\-", name, "\\fR");
    print_between(" \\fI", argument, "\\fR");
    print_between("\n", help, "\n");
}

static void print_command(const tw_command *command) {
    printf(".SS twincheck %s [OPTION...]", command->name);
    print_between(" ", command->arguments, "");
    printf("\n%c", toupper((unsigned char)command->summary[0]));
    print_between("", command->summary + 1, ".\n");
    print_between("", command->details, "");
    tw_visit_options(command->options, command->own_help, print_option);
}

static void print_section(const char *title, const char *const rows[][2], size_t count) {
    printf(".SH %s\n", title);
    for (size_t i = 0; i < count; i++) {
        print_between(".TP\n\\fB", rows[i][0], "\\fR\n");
        print_between("", rows[i][1], "\n");
    }
}

void tw_print_manual(const tw_command *const commands[], size_t count) {
    fputs(opening, stdout);
    for (size_t i = 0; i < count; i++) {
        print_command(commands[i]);
    }
    print_section("EXIT STATUS", statuses, TW_COUNT(statuses));
    print_section("ENVIRONMENT", variables, TW_COUNT(variables));
    print_section("FILES", files, TW_COUNT(files));
    fputs(closing, stdout);
}
