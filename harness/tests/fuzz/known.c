// Known-failure files. Their predicates are also those of --where, so they steer cases too.
#include "fuzz.h"

#include "base/lines.h"
#include "judge/checker.h"
#include "samples.h"

static void apply(const tw_known *known, const tw_case *sample) {
    const tw_verdict verdict = {.outcome = TW_FAILED, .kind = TW_KIND_VALUE};
    const tw_known_entry *excuse = tw_known_excuse(known, "kernel", sample, &verdict);
    TW_REQUIRE(excuse == NULL || excuse->reason[0] != '\0', "an excuse without a reason");

    const size_t op = tw_op_index(sample->problem.op);
    for (const tw_known_entry *entry = known->entries; entry < known->entries + known->count;
         entry++) {
        if (entry->has_op[op]) {
            tw_where_matches(&entry->wheres[op], sample);
            tw_case pinned = tw_case_copy(sample);
            tw_where_pin(&entry->wheres[op], &pinned, entry->line, false);
            tw_error error = {""};
            tw_fuzz_outcome(tw_case_finish(&pinned, &error), &error);
            tw_case_free(&pinned);
        }
    }
}

static bool on_line(void *known, const char *line, size_t number, tw_error *error) {
    return tw_fuzz_outcome(tw_known_add(known, line, number, error), error);
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    FILE *stream = tw_fuzz_open(data, size);
    tw_known known = {0};
    const bool accepted = tw_read_stream_lines(stream, "input", on_line, &known, &(tw_error){""});
    fclose(stream);
    for (size_t i = 0; accepted && known.count > 0 && i < TW_SAMPLE_COUNT; i++) {
        apply(&known, &tw_sample_cases()[i]);
    }
    tw_known_free(&known);
    return accepted;
}
