// What every call that can refuse returns.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
#define TW_BEGIN_C extern "C" {
#define TW_END_C }
#else
#define TW_BEGIN_C
#define TW_END_C
#endif

#define TW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef enum tw_code {
    TW_OK,
    TW_INVALID,  // the description breaks a rule of the op
    TW_DECLINED, // the description is valid, but this kernel does not take it
} tw_code;

typedef struct tw_status {
    tw_code code;
    const char *reason; // must stay readable until the next call into the same kernel
} tw_status;

static inline tw_status tw_ok(void) {
    const tw_status status = {TW_OK, ""};
    return status;
}

static inline tw_status tw_invalid(const char *reason) {
    const tw_status status = {TW_INVALID, reason};
    return status;
}

static inline tw_status tw_decline(const char *reason) {
    const tw_status status = {TW_DECLINED, reason};
    return status;
}

static inline bool tw_failed(tw_status status) {
    return status.code != TW_OK;
}
