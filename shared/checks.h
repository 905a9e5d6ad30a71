/* What every public function checks before it touches anything. */
#ifndef SHARED_CHECKS_H
#define SHARED_CHECKS_H

#include "roundsync.h"

#include <string.h>

/* Returns from the caller with any result but RS_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        rs_result tried = (call);                                                                  \
        if (tried != RS_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Returns from the caller with `error` unless the condition holds. */
#define REQUIRE(condition, error)                                                                  \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return (error);                                                                        \
        }                                                                                          \
    } while (0)

/* Where a public struct ended in version 1.0. A program built then still passes that size. */
/* clang-format off */
#define FIRST_END(pointer) _Generic(*(pointer),                                                    \
    rs_authority_config: offsetof(rs_authority_config, resolution_ns),                             \
    rs_client_config:    offsetof(rs_client_config, resolution_ns),                                \
    rs_command:          offsetof(rs_command, seen),                                               \
    rs_event:            offsetof(rs_event, step),                                                 \
    rs_match:            offsetof(rs_match, source),                                               \
    rs_packet:           offsetof(rs_packet, reason),                                              \
    rs_phase:            offsetof(rs_phase, lockout_ns),                                           \
    rs_reading:          offsetof(rs_reading, planned_ns),                                         \
    rs_verdict:          offsetof(rs_verdict, remaining_ns),                                       \
    default:             sizeof *(pointer))
/* clang-format on */

/* The first size may have had padding where the next field is now. */
static inline bool is_known_size(size_t size, size_t first_end, size_t latest)
{
    const size_t align = _Alignof(int64_t);
    return size == latest || size == first_end || size == (first_end + align - 1) / align * align;
}

#define REQUIRE_SIZE(bytes, pointer)                                                               \
    REQUIRE(is_known_size(bytes, FIRST_END(pointer), sizeof *(pointer)), RS_ERR_SIZE)

#define REQUIRE_STRUCT(pointer)                                                                    \
    do {                                                                                           \
        REQUIRE(pointer, RS_ERR_NULL);                                                             \
        REQUIRE_SIZE((pointer)->size, pointer);                                                    \
    } while (0)

/* Copies a caller's checked struct into `whole`, which starts as zeros. */
#define STRUCT_TAKE(whole, theirs)                                                                 \
    (memcpy(whole, theirs,                                                                         \
            (theirs)->size == sizeof *(whole) ? sizeof *(whole) : FIRST_END(whole)),               \
     (whole)->size = sizeof *(whole))

/* Fills a caller's checked struct with as much of `whole` as it has room for. */
#define STRUCT_GIVE(theirs, whole)                                                                 \
    ((whole)->size = (theirs)->size, memcpy(theirs, whole, (whole)->size))

#endif
