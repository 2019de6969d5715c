// A report as one web page, which runs no script and loads nothing.
#pragma once

#include "report.h"

void tw_write_html(const tw_report *report, FILE *stream);
