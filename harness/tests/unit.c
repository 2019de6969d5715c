#include "unit.h"

int main(void) {
    return (tw_test_lines() | tw_test_where() | tw_test_judge() | tw_test_generated() |
            tw_test_layers()) != 0;
}
