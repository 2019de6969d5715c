#include "options.h"

#include "base/memory.h"
#include "cases/module.h"

#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum { DEFAULT_CASES = 2000, DEFAULT_THRESHOLD = 2, MOST_JOBS = 1024, FIRST_OPTION = 256 };

typedef struct option_spec option_spec;
typedef bool option_parser(const char *text, void *member, tw_options *options, tw_error *error);

struct option_spec {
    const char *name;
    const char *argument; // its name in the help; null for a switch
    option_parser *parse;
    size_t offset;
    const char *help;
    bool repeats;
};

static bool parse_switch(const char *text, void *member, tw_options *options, tw_error *error) {
    (void)text, (void)options, (void)error;
    *(bool *)member = true;
    return true;
}

static bool parse_string(const char *text, void *member, tw_options *options, tw_error *error) {
    (void)options;
    *(const char **)member = text;
    return text[0] != '\0' || TW_FAIL(error, "expected a value");
}

static bool parse_word(const char *text, void *member, tw_options *options, tw_error *error) {
    tw_words *words = member;
    words->items = tw_resize((void *)words->items, words->count + 1, sizeof *words->items);
    return parse_string(text, (void *)&words->items[words->count++], options, error);
}

// A CPU that is named twice is checked once.
static bool parse_cpu(const char *text, void *member, tw_options *options, tw_error *error) {
    for (size_t i = 0; i < options->cpus.count; i++) {
        if (strcmp(options->cpus.items[i], text) == 0) {
            return true;
        }
    }
    return parse_word(text, member, options, error);
}

static bool parse_target(const char *text, void *member, tw_options *options, tw_error *error) {
    (void)member;
    options->target = tw_target_named(text, error);
    return options->target != NULL;
}

static bool parse_module(const char *text, void *member, tw_options *options, tw_error *error) {
    (void)member, (void)options;
    return tw_load_module(text, error);
}

static bool parse_count(const char *text, void *member, tw_options *options, tw_error *error) {
    const uint64_t most = member == &options->jobs ? MOST_JOBS : UINT32_MAX;
    uint64_t count = 0;
    const bool ok = tw_parse_unsigned(tw_slice_of(text), &count) && count >= 1 && count <= most;
    *(size_t *)member = count;
    options->has_cases |= member == &options->selectors.cases;
    return ok || TW_FAIL(error, "expected a whole number from 1 to %llu", (unsigned long long)most);
}

static bool parse_positive(const char *text, void *member, tw_options *options, tw_error *error) {
    (void)options;
    double *number = member;
    return (tw_parse_real(tw_slice_of(text), number) && *number > 0 && *number <= 1e9) ||
           TW_FAIL(error, "expected a positive number, up to 1e9");
}

static bool parse_percent(const char *text, void *member, tw_options *options, tw_error *error) {
    (void)options;
    double *number = member;
    tw_slice digits = tw_slice_of(text);
    digits.length -= digits.length > 0 && text[digits.length - 1] == '%';
    return (tw_parse_real(digits, number) && *number >= 0 && *number <= 1e9) ||
           TW_FAIL(error, "expected a percentage of 0 or more, such as 5");
}

static bool parse_seed(const char *text, void *member, tw_options *options, tw_error *error) {
    uint32_t drawn = 0; // short enough to type
    options->random_seed = strcmp(text, "random") == 0;
    if (options->random_seed && getrandom(&drawn, sizeof drawn, 0) == sizeof drawn) {
        *(uint64_t *)member = drawn;
        return true;
    }
    return tw_parse_unsigned(tw_slice_of(text), member) ||
           TW_FAIL(error, "expected a whole number from 0 to 2^64 - 1, or random");
}

static bool parse_shard(const char *text, void *member, tw_options *options, tw_error *error) {
    (void)member;
    tw_slice rest = tw_slice_of(text);
    tw_slice first = rest;
    uint64_t index = 0;
    uint64_t count = 0;
    tw_slice_next(&rest, "/", &first);
    if (!tw_parse_unsigned(first, &index) || !tw_parse_unsigned(rest, &count) || count == 0 ||
        count > 1000000 || index > count) {
        return TW_FAIL(error, "expected I/N with I from 1 to N, such as 2/8");
    }
    // 0 stands for N, so that counting from 0 covers the run as well.
    options->selectors.shard = index > 0 ? index : count;
    options->selectors.shard_count = count;
    return true;
}

#define AT(member) offsetof(tw_options, member)

static const option_spec specs[] = {
    {"out", "DIR", parse_string, AT(out), "where to write the vectors", false},
    {"format", "npy|c", parse_string, AT(format), "folders of .npy files, or C99 (npy)", false},
    {"cover", NULL, parse_switch, AT(cover), "keep a few cases with every type and option", false},
    {"name", "NAME", parse_string, AT(name), "put this before each vector's name", false},
    {"force", NULL, parse_switch, AT(force), "add to a set, replacing same-named vectors", false},
    {"reference-only", NULL, parse_switch, AT(reference_only), "run no kernel", false},
    {"contract", "'KEY=VALUE'", parse_string, AT(contract),
     "what the stored outputs were made under, such as tolerance=loose", false},
    {"module", "FILE", parse_module, 0, "a shared library with ops of your own; repeatable", true},
    {"op", "OP,...", parse_string, AT(selectors.ops), "only these ops", false},
    {"where", "'KEY=VALUE ...'", parse_string, AT(selectors.where),
     "only such cases; also A|B, != < <= > >= and KEY[I]", false},
    {"cases", "N", parse_count, AT(selectors.cases), "cases for each op (2000)", false},
    {"seed", "N|random", parse_seed, AT(selectors.seed), "which cases to draw (0)", false},
    {"shard", "I/N", parse_shard, AT(selectors.shard), "only part I of N; see merge", false},
    {"target", "NAME", parse_target, AT(target),
     "aarch64, armv7, cortex-m55 or cortex-m4 (the runner's, or aarch64)", false},
    {"runner", "PATH|NAME", parse_word, AT(runners),
     "whose kernels: a runner's, or an adapter's such as acl-24 (neon)", true},
    {"cpu", "MODEL", parse_cpu, AT(cpus), "a QEMU CPU model, such as cortex-a53; repeatable", true},
    {"qemu", "PATH", parse_string, AT(qemu), "the emulator; under cross/run, `newer` fetches one",
     false},
    {"sysroot", "DIR", parse_string, AT(sysroot), "the system that a dynamic runner was linked for",
     false},
    {"library-path", "DIR:...", parse_string, AT(library_path),
     "where its other shared libraries are", false},
    {"exec", "'COMMAND'", parse_string, AT(exec), "start the runner with this, such as over ssh",
     false},
    {"kernel", "PATTERN,...", parse_string, AT(kernels), "only these kernels", false},
    {"require-all", NULL, parse_switch, AT(require_all),
     "exit with 2 if any kernel of the runner is not run", false},
    {"jobs", "N", parse_count, AT(jobs), "runners at once (the number of cores)", false},
    {"timeout", "SECONDS", parse_positive, AT(timeout),
     "CPU time after which a kernel has hung (2, more for large cases)", false},
    {"known", "FILE", parse_string, AT(known), "excuse the failures listed there", false},
    {"strict-known", NULL, parse_switch, AT(strict_known),
     "fail if a known failure no longer happens", false},
    {"no-shrink", NULL, parse_switch, AT(no_shrink), "report failing cases as they are", false},
    {"shrink-time", "SECONDS", parse_positive, AT(shrink_time),
     "the longest that shrinking may take for each finding (20)", false},
    {"coverage", NULL, parse_switch, AT(coverage), "show which of the kernels' code ran", false},
    {"explore", "SECONDS", parse_positive, AT(explore),
     "then vary the cases that reach new code, for so long", false},
    {"explore-cases", "N", parse_count, AT(explore_cases),
     "or for so many cases on each CPU, which is repeatable", false},
    {"cycles", "MODEL", parse_string, AT(cycles),
     "add cycles modelled by llvm-mca, such as for cortex-a55 or neoverse-n1", false},
    {"baseline", "FILE", parse_string, AT(baseline),
     "fail if slower than this output of bench --json", false},
    {"threshold", "PERCENT", parse_percent, AT(threshold), "how much slower is too slow (2)",
     false},
    {"good", "REV", parse_string, AT(good), "a commit without the fault", false},
    {"bad", "REV", parse_string, AT(bad), "a later commit with it", false},
    {"slower", "PERCENT", parse_percent, AT(slower),
     "the fault is so many more instructions than at --good", false},
    {"build", "'COMMAND'", parse_string, AT(build),
     "builds --runner PATH; both start from the top of the checkout", false},
    {"json", "FILE", parse_string, AT(json), "write the report as JSON; - is standard output",
     false},
    {"junit", "FILE", parse_string, AT(junit), "write it as JUnit XML", false},
    {"html", "FILE", parse_string, AT(html), "write it as one web page", false},
    {"lcov", "FILE", parse_string, AT(lcov), "write which lines ran, as an lcov tracefile", false},
    {"keep", "FILE", parse_string, AT(keep), "write the cases that exploring kept, for replay",
     false},
    {"help", NULL, parse_switch, AT(help), "show this", true},
};

static bool is_accepted(const char *accepted, const option_spec *spec) {
    bool found = strcmp(spec->name, "help") == 0;
    tw_slice rest = tw_slice_of(accepted);
    for (tw_slice name; !found && tw_slice_next(&rest, " ", &name);) {
        found = tw_slice_is(name, spec->name);
    }
    return found;
}

// Null unless the word is `--NAME` or `--NAME=VALUE` of an option.
static const option_spec *spec_in(const char *word) {
    const bool has_dashes = tw_skip_prefix(&word, "--");
    const tw_slice name = {word, strcspn(word, "=")};
    for (const option_spec *spec = specs; has_dashes && spec < specs + TW_COUNT(specs); spec++) {
        if (tw_slice_is(name, spec->name)) {
            return spec;
        }
    }
    return NULL;
}

// Scripts may give these, so they are no error.
static void warn_of_idle_options(const bool seen[TW_COUNT(specs)]) {
    static const struct {
        const char *idle, *relation, *other;
    } rules[] = {
        {"--threshold", "without", "--baseline"},    {"--runner", "with", "--reference-only"},
        {"--cpu", "with", "--reference-only"},       {"--exec", "with", "--reference-only"},
        {"--kernel", "with", "--reference-only"},    {"--timeout", "with", "--reference-only"},
        {"--no-shrink", "with", "--reference-only"}, {"--shrink-time", "with", "--no-shrink"},
        {"--target", "with", "--reference-only"},
    };
    for (size_t i = 0; i < TW_COUNT(rules); i++) {
        if (seen[spec_in(rules[i].idle) - specs] &&
            seen[spec_in(rules[i].other) - specs] == (strcmp(rules[i].relation, "with") == 0)) {
            fprintf(stderr, "twincheck: %s has no effect %s %s\n", rules[i].idle, rules[i].relation,
                    rules[i].other);
        }
    }
}

static size_t core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static bool refuse_option(const char *command, const char *word, const char *accepted,
                          tw_error *error) {
    const option_spec *named = spec_in(word);
    if (named != NULL && is_accepted(accepted, named)) {
        return TW_FAIL(error, "--%s takes no value", named->name);
    }
    char name[61];
    snprintf(name, sizeof name, "%s", word + strspn(word, "-"));
    name[strcspn(name, "=")] = '\0';
    tw_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < TW_COUNT(specs); i++) {
        if (is_accepted(accepted, &specs[i])) {
            tw_suggest(&suggestion, specs[i].name);
        }
    }
    if (suggestion.best != NULL) {
        return TW_FAIL(error, "%s has no option '%s'; did you mean --%s?", command, word,
                       suggestion.best);
    }
    return TW_FAIL(error, "%s has no option '%s'; see `twincheck %s --help`", command, word,
                   command);
}

static bool check_combination(const tw_options *options, tw_error *error) {
    const tw_launch launch = tw_launch_for(options, 0);
    if (options->exec != NULL && tw_option_for_programs(&launch) != NULL) {
        return TW_FAIL(error, "--exec starts the runner itself, so %s cannot apply",
                       tw_option_for_programs(&launch));
    }
    if (options->exec != NULL && (options->runners.count > 0 || options->cpus.count > 0)) {
        return TW_FAIL(error,
                       "--exec starts the runner itself, so --runner and --cpu cannot apply");
    }
    if (options->explore > 0 && options->explore_cases > 0) {
        return TW_FAIL(error, "give --explore or --explore-cases, not both");
    }
    if (options->keep != NULL && !tw_explores(options) && options->arguments.count == 0) {
        return TW_FAIL(error, "--keep needs --explore SECONDS");
    }
    return !options->strict_known || options->known != NULL ||
           TW_FAIL(error, "--strict-known needs --known FILE");
}

bool tw_parse_options(int argc, char **argv, const char *accepted, tw_options *options,
                      tw_error *error) {
    *options = (tw_options){.selectors.cases = DEFAULT_CASES,
                            .jobs = core_count(),
                            .threshold = DEFAULT_THRESHOLD,
                            .slower = -1};
    struct option table[TW_COUNT(specs) + 1] = {0};
    for (size_t i = 0, count = 0; i < TW_COUNT(specs); i++) {
        if (is_accepted(accepted, &specs[i])) {
            table[count++] = (struct option){specs[i].name, specs[i].argument != NULL, NULL,
                                             FIRST_OPTION + (int)i};
        }
    }
    bool seen[TW_COUNT(specs)] = {0};
    opterr = 0;
    optind = 0;
    // The leading dash keeps the arguments in order, so argv[at] is the word being read.
    for (int at = 1, found = 0; (found = getopt_long(argc, argv, "-:h", table, NULL)) != -1;
         at = optind) {
        if (found == 'h') {
            options->help = true;
        } else if (found == ':') {
            return TW_FAIL(error, "%s needs a value: %s", argv[at],
                           specs[optopt - FIRST_OPTION].argument);
        } else if (found == '?') {
            return refuse_option(argv[0], argv[at], accepted, error);
        } else if (found == 1) {
            if (!parse_word(optarg, &options->arguments, options, error)) {
                return TW_FAIL(error, "an argument is empty");
            }
        } else {
            const option_spec *spec = &specs[found - FIRST_OPTION];
            if (seen[spec - specs] && !spec->repeats) {
                return TW_FAIL(error, "--%s is given twice", spec->name);
            }
            if (optarg == argv[at + 1] && optarg != NULL && spec_in(optarg) != NULL) {
                return TW_FAIL(error, "--%s needs a value: %s; found the option %s", spec->name,
                               spec->argument, optarg);
            }
            seen[spec - specs] = true;
            options->has_selectors |= spec->offset - AT(selectors) < sizeof options->selectors;
            if (!spec->parse(optarg, (char *)options + spec->offset, options, error)) {
                return TW_FAIL_IN(error, "--%s '%s'", spec->name, optarg);
            }
        }
    }
    bool ok = true;
    for (; ok && optind < argc; optind++) { // those after `--`
        ok = parse_word(argv[optind], &options->arguments, options, error);
    }
    warn_of_idle_options(seen);
    return ok && check_combination(options, error);
}

void tw_options_free(tw_options *options) {
    free((void *)options->arguments.items);
    free((void *)options->runners.items);
    free((void *)options->cpus.items);
}

static const char *help_for(const option_spec *spec, const tw_option_help own[TW_MOST_OWN_HELP]) {
    for (size_t i = 0; i < TW_MOST_OWN_HELP && own[i].name != NULL; i++) {
        if (strcmp(own[i].name, spec->name) == 0) {
            return own[i].help;
        }
    }
    return spec->help;
}

void tw_visit_options(const char *accepted, const tw_option_help own[TW_MOST_OWN_HELP],
                      tw_option_visitor *visit) {
    for (const option_spec *spec = specs; spec < specs + TW_COUNT(specs); spec++) {
        if (is_accepted(accepted, spec)) {
            visit(spec->name, spec->argument, help_for(spec, own));
        }
    }
}

size_t tw_launch_count(const tw_options *options) {
    return options->cpus.count > 0 ? options->cpus.count : 1;
}

tw_launch tw_launch_for(const tw_options *options, size_t index) {
    return (tw_launch){.target = options->target,
                       .runner = options->runners.count > 0 ? options->runners.items[0] : NULL,
                       .cpu = options->cpus.count > 0 ? options->cpus.items[index] : NULL,
                       .exec = options->exec,
                       .qemu = options->qemu,
                       .sysroot = options->sysroot,
                       .library_path = options->library_path,
                       .timeout = options->timeout};
}
