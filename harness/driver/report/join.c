#include "join.h"

#include <stdlib.h>
#include <string.h>

static void count_as_passed(tw_outcomes outcomes) {
    outcomes[TW_PASSED] += outcomes[TW_FAILED] > 0;
    outcomes[TW_FAILED] -= outcomes[TW_FAILED] > 0;
}

static const char *first_cpu(const tw_finding *finding) {
    return finding->cpus.count > 0 ? finding->cpus.items[0] : NULL;
}

// A run counts one passing case as failed for each biased kernel, and so has every shard.
static void uncount_bias(tw_report *whole, const tw_finding *finding) {
    const char *word = strstr(tw_or_empty(finding->first_case), " type=");
    word = word != NULL ? word + strlen(" type=") : "";
    char *type = strndup(word, strcspn(word, " "));
    tw_grid_row *cell =
        tw_find_row(&whole->grid.any, &tw_grid_schema,
                    &(tw_grid_row){.op = finding->op, .type = type, .cpu = first_cpu(finding)});
    tw_kernel_row *kernel =
        tw_find_row(&whole->kernels.any, &tw_kernel_schema,
                    &(tw_kernel_row){.op = finding->op, .kernel = finding->kernel});
    free(type);
    count_as_passed(whole->totals);
    if (cell != NULL) {
        count_as_passed(cell->outcomes);
    }
    if (kernel != NULL) {
        kernel->failed -= kernel->failed > 0;
    }
}

static bool is_bias(const tw_finding *finding) {
    return strcmp(finding->kind, TW_KIND_BIAS) == 0;
}

// A run has a finding of bias for each CPU.
static bool is_same_finding(const tw_finding *a, const tw_finding *b) {
    return tw_same_keys(&tw_finding_schema, a, b) &&
           (!is_bias(a) || tw_same_string(first_cpu(a), first_cpu(b)));
}

static bool is_better_example(const tw_finding *finding, const tw_finding *other) {
    const bool replays = tw_finding_replays(finding);
    return replays != tw_finding_replays(other) ? replays
                                                : strlen(finding->line) < strlen(other->line);
}

static void join_finding(tw_report *whole, const tw_finding *finding) {
    for (size_t i = 0; i < whole->findings.count; i++) {
        tw_finding *kept = whole->findings.items[i];
        if (!is_same_finding(kept, finding)) {
            continue;
        }
        tw_finding *other = tw_record_copy(&tw_finding_schema, finding);
        if (is_better_example(other, kept)) {
            whole->findings.items[i] = other;
            other = kept;
        }
        tw_record_join(&tw_finding_schema, whole->findings.items[i], other);
        if (is_bias(other)) {
            uncount_bias(whole, other);
        }
        tw_record_free(&tw_finding_schema, other);
        return;
    }
    tw_report_add_finding(whole, finding);
}

void tw_join_shard(tw_report *whole, const tw_report *shard) {
    tw_record_join(&tw_report_schema, whole, shard);
    for (size_t i = 0; i < shard->findings.count; i++) {
        join_finding(whole, shard->findings.items[i]);
    }
    for (size_t i = 0; i < shard->coverage.count; i++) {
        tw_join_object(&whole->coverage.any, shard->coverage.items[i]);
    }
}
