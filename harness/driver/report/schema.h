// The shape of a run's report: what `merge` checks, and how it joins each member.
#pragma once

#include "report.h"

typedef enum tw_member_role {
    TW_MEMBER_KEY,       // a string; rows with equal keys are about the same thing
    TW_MEMBER_LINE,      // a number that shards have in common
    TW_MEMBER_COUNT,     // summed
    TW_MEMBER_COUNTS,    // an array, summed item by item
    TW_MEMBER_TALLIES,   // an object, summed member by member
    TW_MEMBER_FLAG,      // true if it is in any
    TW_MEMBER_UNION,     // strings that are in any
    TW_MEMBER_INTERSECT, // strings that are in all
} tw_member_role;

typedef struct tw_member {
    const char *name;
    tw_member_role role;
    bool optional;
} tw_member;

enum { TW_MOST_MEMBERS = 8, TW_MOST_SHARDS = 1000000 };

typedef struct tw_table {
    const char *name;
    tw_member members[TW_MOST_MEMBERS]; // ended by one without a name
} tw_table;

// The members of the report itself, and the rows of its arrays.
extern const tw_table tw_totals_table, tw_findings_table;
extern const tw_table tw_count_tables[];
extern const size_t tw_count_table_count;

// Whether any JSON value is the report of a run, in a format that this release reads.
bool tw_check_run_report(const json_t *report, tw_error *error);
