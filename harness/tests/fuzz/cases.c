// Files of case lines. An accepted line must survive printing, the wire and the reference.
#include "fuzz.h"

#include "base/lines.h"
#include "cases/data.h"
#include "cases/line.h"
#include "judge/checker.h"

#include <stdlib.h>
#include <string.h>

// Beyond this, time would go into arithmetic and not into parsing.
enum { MOST_WORK = 400 };

static bool is_small(const tw_case *c) {
    return (double)tw_case_elements(c) + tw_case_work(c) <= MOST_WORK;
}

static tw_bytes encode(const tw_case *c, const tw_inputs *inputs) {
    const tw_request request = tw_request_for(&(tw_session){0}, c, tw_inputs_view(inputs));
    tw_bytes frame = {0};
    tw_put_request(&frame, &request);
    return frame;
}

static void require_readable(const tw_bytes *frame, const char *line) {
    tw_span records;
    tw_take_frame(&(tw_span){frame->data, frame->length}, TW_FRAME_REQUEST, &records);
    tw_request request;
    tw_status status = tw_read_request(records, tw_ops, &request);
    if (!tw_failed(status)) {
        status = tw_problem_complete(&request.problem);
    }
    TW_REQUIRE(!tw_failed(status), "a runner refuses '%s': %s", line, status.reason);
}

static void require_expectation(const tw_case *c, const tw_inputs *inputs, const char *line) {
    tw_expectation expectation = {0};
    const tw_contract contract = tw_case_contract(c, &(tw_contract){0});
    tw_error error;
    TW_REQUIRE(tw_expect(&expectation, &c->problem, tw_inputs_view(inputs), &contract, &error),
               "the reference fails on '%s': %s", line, error.message);
    tw_expectation_free(&expectation);
}

static void require_same_request(const tw_case *typed, const tw_case *printed, const char *line) {
    tw_inputs inputs[] = {tw_make_inputs(typed), tw_make_inputs(printed)};
    tw_bytes frames[] = {encode(typed, &inputs[0]), encode(printed, &inputs[1])};
    TW_REQUIRE(frames[0].length == frames[1].length &&
                   memcmp(frames[0].data, frames[1].data, frames[0].length) == 0,
               "printing '%s' changes what a runner gets", line);
    require_readable(&frames[0], line);
    require_expectation(typed, &inputs[0], line);
    for (size_t i = 0; i < TW_COUNT(frames); i++) {
        tw_bytes_free(&frames[i]);
        tw_inputs_free(&inputs[i]);
    }
}

static void require_round_trip(const tw_case *typed, const char *line) {
    char *first = tw_case_line(typed);
    tw_case printed;
    tw_error error;
    TW_REQUIRE(tw_parse_case(first, &printed, &error), "'%s' prints as '%s': %s", line, first,
               error.message);
    char *second = tw_case_line(&printed);
    TW_REQUIRE(strcmp(first, second) == 0, "'%s' prints as '%s'", first, second);
    if (is_small(typed)) {
        require_same_request(typed, &printed, line);
    }
    tw_case_free(&printed);
    free(first);
    free(second);
}

static bool on_line(void *context, const char *line, size_t number, tw_error *error) {
    (void)context;
    (void)number;
    tw_case c;
    if (!tw_fuzz_outcome(tw_parse_case(line, &c, error), error)) {
        return false;
    }
    require_round_trip(&c, line);
    tw_case_free(&c);
    return true;
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    FILE *stream = tw_fuzz_open(data, size);
    tw_error error = {""};
    const bool accepted = tw_read_stream_lines(stream, "input", on_line, NULL, &error);
    fclose(stream);
    return accepted;
}
