// Adds the counts and findings of one shard to those of others.
#pragma once

#include "report.h"

// `shard` has passed tw_check_run_report.
void tw_join_shard(json_t *whole, const json_t *shard);
