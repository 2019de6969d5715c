// The same program, as C++.
#include "calls.c"
