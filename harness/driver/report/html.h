// A report as one web page, which runs no script and loads nothing.
#pragma once

#include "report.h"

void tw_write_html(const json_t *report, FILE *stream);
