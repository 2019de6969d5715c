// All that a runner writes: its hello, then results for the sample cases. The driver's own session
// reads and judges it, with the linker's --wrap putting the input in the place of a process.
#include "fuzz.h"

#include "judge/checker.h"
#include "samples.h"

#include <stdlib.h>
#include <string.h>

// Odd, so that frames arrive in pieces of every alignment.
enum { PIECE_SIZE = 61 };

static tw_span unread;

__typeof__(tw_process_start) __wrap_tw_process_start;
__typeof__(tw_process_stop) __wrap_tw_process_stop;
__typeof__(tw_process_pump) __wrap_tw_process_pump;

bool __wrap_tw_process_start(tw_process *process, char *const arguments[], tw_error *error) {
    (void)arguments;
    (void)error;
    *process = (tw_process){.id = INT32_MAX, .input = -1, .output = -1};
    return true;
}

int __wrap_tw_process_stop(tw_process *process, bool gently) {
    (void)gently;
    *process = (tw_process){0};
    return 0;
}

// A piece ends where a frame begins, since a runner does not answer before it is asked.
tw_traffic __wrap_tw_process_pump(tw_process *process, tw_span *to_send, tw_bytes *received,
                                  double patience) {
    (void)process;
    (void)patience;
    to_send->length = 0;
    if (unread.length == 0) {
        return TW_CLOSED;
    }
    const uint8_t *frame = memmem(unread.data + 1, unread.length - 1, TW_FRAME_MAGIC, 8);
    size_t size = frame != NULL ? (size_t)(frame - unread.data) : unread.length;
    size = size < PIECE_SIZE ? size : PIECE_SIZE;
    memcpy(tw_bytes_reserve(received, size), unread.data, size);
    received->length += size;
    unread = (tw_span){unread.data + size, unread.length - size};
    return TW_RECEIVED;
}

// The session's buffers have room to spare, which would hide a read past the end of the input.
static void read_in_place(tw_span input) {
    tw_span records;
    if (tw_take_frame(&input, TW_FRAME_HELLO, &records) == TW_FRAME_WHOLE) {
        tw_hello hello;
        tw_read_hello(records, &hello);
        free(hello.kernels);
    }
    while (tw_take_frame(&input, TW_FRAME_RESULT, &records) == TW_FRAME_WHOLE) {
        tw_read_result(records, &(tw_result){0});
    }
}

static bool check_sample(tw_checker *checker, const tw_case *sample, tw_error *error) {
    tw_trial trial = {.c = sample, .explains = true};
    const bool ok = tw_check(checker, &trial, 1, error);
    for (size_t i = 0; ok && i < trial.verdict_count; i++) {
        const tw_verdict *verdict = &trial.verdicts[i];
        TW_REQUIRE(verdict->outcome != TW_PASSED ||
                       (verdict->judged && verdict->judgement.wrong == 0),
                   "a pass without right outputs");
    }
    tw_trial_free(&trial);
    return ok;
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    unread = (tw_span){data, size};
    read_in_place(unread);
    tw_checker checker;
    tw_error error = {""};
    bool accepted = tw_checker_open(&checker, &(tw_launch){.exec = "false"}, NULL, &error);
    for (size_t i = 0; accepted && i < TW_SAMPLE_COUNT; i++) {
        accepted = check_sample(&checker, &tw_sample_cases()[i], &error);
    }
    tw_checker_close(&checker);
    return tw_fuzz_outcome(accepted, &error);
}
