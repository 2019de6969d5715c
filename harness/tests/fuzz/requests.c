// What a runner reads: a request's frame, or for easier mutation its bare records.
#include "fuzz.h"

#include "protocol/request.h"

#include <string.h>

// Encoding reads every byte that the request points to.
static void require_round_trip(const tw_request *request) {
    tw_bytes first = {0};
    tw_put_request(&first, request);
    tw_span records;
    tw_take_frame(&(tw_span){first.data, first.length}, TW_FRAME_REQUEST, &records);
    tw_request again;
    const tw_status status = tw_read_request(records, tw_ops, &again);
    TW_REQUIRE(!tw_failed(status), "the request cannot be read again: %s", status.reason);
    tw_bytes second = {0};
    tw_put_request(&second, &again);
    TW_REQUIRE(first.length == second.length && memcmp(first.data, second.data, first.length) == 0,
               "the request changes when it is written and read");
    tw_bytes_free(&first);
    tw_bytes_free(&second);
}

bool tw_fuzz(const uint8_t *data, size_t size) {
    tw_span records = {data, size};
    tw_take_frame(&(tw_span){data, size}, TW_FRAME_REQUEST, &records);
    tw_request request;
    tw_status status = tw_read_request(records, tw_ops, &request);
    if (!tw_failed(status)) {
        status = tw_problem_complete(&request.problem);
    }
    if (tw_failed(status)) {
        TW_REQUIRE(status.reason != NULL, "refused without a reason");
        return false;
    }
    status = tw_problem_complete(&request.problem);
    TW_REQUIRE(!tw_failed(status), "a completed problem is invalid: %s", status.reason);
    require_round_trip(&request);
    return true;
}
