// Logs that the installed QEMU does not write, or not on demand, and the statistics of time.
#include "commands/bench/timing.h"
#include "commands/bench/trace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MARKER = 0x1000, BODY = 0x2000 };

static void list(tw_trace *trace, unsigned address, unsigned length, unsigned word) {
    tw_trace_add_line(trace, "IN: name");
    for (unsigned i = 0; i < length; i++) {
        char line[64];
        snprintf(line, sizeof line, "0x%08x:  %08x  add x0, x0, #1", address + 4 * i, word);
        tw_trace_add_line(trace, line);
    }
}

// With the field widths of later releases.
static void execute(tw_trace *trace, int thread, unsigned host, unsigned address) {
    char line[96];
    snprintf(line, sizeof line, "Trace %d: 0x7f%08x [00000000/%016x/00000001/ff200000] a/b", thread,
             host, address);
    tw_trace_add_line(trace, line);
}

static void begin_call(tw_trace *trace) {
    execute(trace, 0, 1, MARKER);
}

static tw_counts end_call(tw_trace *trace) {
    execute(trace, 0, 2, MARKER + 4);
    return tw_trace_counts(trace);
}

// A trace in which the next call is that of run.
static int set_up(void **state) {
    tw_trace *trace = *state = tw_trace_new(false);
    tw_trace_restart(trace, MARKER);
    for (int i = 0; i < TW_TRACED_RUN; i++) {
        begin_call(trace);
        end_call(trace);
    }
    return 0;
}

static int tear_down(void **state) {
    tw_trace_free(*state);
    return 0;
}

static void follows_retranslation(void **state) {
    begin_call(*state);
    list(*state, BODY, 5, 0);
    execute(*state, 0, 10, BODY);
    list(*state, BODY, 2, 0); // a second translation, beside the first
    execute(*state, 0, 20, BODY);
    execute(*state, 0, 10, BODY);
    list(*state, BODY + 64, 30, 0); // the host's address is used again after a flush
    execute(*state, 0, 10, BODY + 64);
    const tw_counts counts = end_call(*state);
    assert_int_equal(counts.instructions[TW_TRACED_RUN], 5 + 2 + 5 + 30);
    assert_false(counts.damaged || counts.other_threads);
}

static void leaves_out_what_the_call_did_not_execute(void **state) {
    list(*state, BODY, 7, 0);
    execute(*state, 0, 10, BODY);
    begin_call(*state);
    execute(*state, 0, 10, BODY);
    tw_trace_add_line(*state, "Stopped execution of TB chain before 0x7f0000000a [00002000] a");
    execute(*state, 0, 10, BODY);
    execute(*state, 1, 10, BODY);
    const tw_counts counts = end_call(*state);
    assert_int_equal(counts.instructions[TW_TRACED_RUN], 7);
    assert_true(counts.other_threads);
}

static void notices_a_block_that_was_never_listed(void **state) {
    begin_call(*state);
    execute(*state, 0, 10, BODY);
    assert_true(end_call(*state).damaged);
}

static void reads_a_listing_of_bytes(void **state) {
    begin_call(*state);
    tw_trace_add_line(*state, "IN: ");
    tw_trace_add_line(*state, "0x00002000:  ");
    tw_trace_add_line(*state, "OBJD-T: 1f2003d5c0035fd6");
    execute(*state, 0, 10, BODY);
    end_call(*state);
    size_t count = 0;
    uint32_t *words = tw_trace_sample(*state, 100, &count);
    assert_int_equal(count, 2);
    assert_int_equal(words[0], 0xd503201f);
    assert_int_equal(words[1], 0xd65f03c0);
    free(words);
}

static void samples_each_phase_in_proportion(void **state) {
    begin_call(*state);
    for (unsigned phase = 0; phase < 2; phase++) {
        list(*state, BODY + 64 * phase, 10, phase);
        for (unsigned i = 0; i < (phase == 0 ? 3000 : 1000); i++) {
            execute(*state, 0, 10 + phase, BODY + 64 * phase);
        }
    }
    end_call(*state);
    size_t count = 0;
    uint32_t *words = tw_trace_sample(*state, 8000, &count);
    size_t late = 0;
    for (size_t i = 0; i < count; i++) {
        late += words[i];
    }
    assert_int_equal(count, 8000);
    assert_int_equal(late, 2000);
    free(words);
}

// In each, the second half of one instruction looks like the first half of another.
static void counts_32_bit_code_by_its_mode(void **state) {
    static const struct {
        const char *lines[3];
        unsigned mode;
        uint64_t instructions;
    } blocks[] = {
        {{"0x00002000:", "OBJD-T: 00b522f001e01ff005e800bd", ""}, 1 << 23, 4},
        {{"0x00002000:", "OBJD-T: 00b522f001e01ff005e800bd", ""}, 0, 3},
        {{"0x00002000:  f01f       .byte 0x1f, 0xf0", "0x00002002:  e805 bd00  add r0, r1",
          "0x00002006:  4770       bx lr"},
         1 << 23,
         3},
    };
    (void)state;
    for (size_t i = 0; i < TW_COUNT(blocks); i++) {
        tw_trace *trace = tw_trace_new(true);
        tw_trace_restart(trace, MARKER | 1);
        tw_trace_add_line(trace, "IN:");
        tw_trace_add_line(trace, "0x00001000:  47e0       blx ip");
        begin_call(trace);
        tw_trace_add_line(trace, "IN:");
        for (size_t line = 0; line < TW_COUNT(blocks[i].lines); line++) {
            tw_trace_add_line(trace, blocks[i].lines[line]);
        }
        char line[64];
        snprintf(line, sizeof line, "Trace 0: 0x7f10 [%08x/00002000/0/0]", blocks[i].mode);
        tw_trace_add_line(trace, line);
        execute(trace, 0, 2, MARKER + 2);
        assert_int_equal(tw_trace_counts(trace).instructions[0], blocks[i].instructions);
        tw_trace_free(trace);
    }
}

static void an_outlier_moves_neither_median_nor_spread(void **state) {
    (void)state;
    const tw_timing odd = tw_summarize_times((const double[]){900, 2, 4, 1, 3}, 5);
    assert_true(odd.samples == 5 && odd.median == 3 && odd.spread == 2);
    const tw_timing even = tw_summarize_times((const double[]){4, 2}, 2);
    assert_true(even.median == 3 && even.spread == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(follows_retranslation, set_up, tear_down),
        cmocka_unit_test_setup_teardown(leaves_out_what_the_call_did_not_execute, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(notices_a_block_that_was_never_listed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(reads_a_listing_of_bytes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(samples_each_phase_in_proportion, set_up, tear_down),
        cmocka_unit_test(counts_32_bit_code_by_its_mode),
        cmocka_unit_test(an_outlier_moves_neither_median_nor_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
