// The findings as people read them: an entry for each cause, and the gravest first.
#pragma once

#include "wording.h"

// The first finding is shown in full, and the others are listed.
typedef TW_LIST(const tw_finding) tw_entry;
typedef TW_LIST(tw_entry) tw_entries;

// They borrow the report's findings. Planted faults keep their order, before the rest.
tw_entries tw_report_entries(const tw_report *report);
void tw_entries_free(tw_entries *entries);

// The first finding's facts, with an excuse that covers all, and a line for each of the others.
tw_labelled tw_entry_facts(const tw_entry *entry);
