// Adds the counts and findings of one shard to those of others.
#pragma once

#include "report.h"

void tw_join_shard(tw_report *whole, const tw_report *shard);
