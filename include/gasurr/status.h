// Status codes, error messages, and the library's version.
#pragma once

#ifdef __cplusplus
#define GASURR_API extern "C" __attribute__((visibility("default")))
#else
#define GASURR_API __attribute__((visibility("default")))
#endif

typedef enum {
    GASURR_OK,
    GASURR_INVALID,   // invalid arguments, config or data; nothing was changed
    GASURR_FAILED,    // the operation failed
    GASURR_NO_MEMORY, // an allocation failed
    GASURR_EXHAUSTED, // every point of the space has been proposed
} gasurr_status;

enum { GASURR_MESSAGE_SIZE = 4096 };

// Filled in by a call that does not return GASURR_OK. Any call accepts NULL in its place.
typedef struct {
    gasurr_status status;
    char message[GASURR_MESSAGE_SIZE];
} gasurr_error;

// Such as "0.1.0".
GASURR_API const char *gasurr_version(void);
