// The style sheet of the web page.
#pragma once

extern const char tw_page_style[];
