#include "explored.h"

#include "report.h"

static const tw_member members[] = {
    TW_MEMBER(tw_exploration, cases, TW_JOINED),
    TW_MEMBER(tw_exploration, instructions, TW_JOINED),
    TW_MEMBER(tw_exploration, kept, TW_JOINED),
    {0},
};
const tw_schema tw_exploration_schema = {sizeof(tw_exploration), members, NULL};

void tw_describe_exploration(tw_text *out, const tw_exploration *exploration) {
    tw_text_add(out, "%zu further cases reached %zu more instructions; %zu cases are kept",
                exploration->cases, exploration->instructions, exploration->kept.count);
}

void tw_write_kept(const tw_report *report, FILE *stream) {
    fputs(TW_KEPT_START, stream);
    for (size_t i = 0; i < report->explored.kept.count; i++) {
        tw_put_visible_line(report->explored.kept.items[i], stream);
    }
}
