/* For programs that are compiled with the first release's header. Every struct that they pass has
 * guard bytes behind it: a write there is found, and a read there meets nonsense. They print what
 * they see, which must be the same with either library. */
#ifndef TESTS_RELEASE_GUARDED_H
#define TESTS_RELEASE_GUARDED_H

#include <inttypes.h>
#include <roundsync.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GUARD_SIZE 4096
#define GUARD_BYTE 0xa5

#define GUARDED(type)                                                                              \
    struct {                                                                                       \
        type it;                                                                                   \
        uint8_t guard[GUARD_SIZE];                                                                 \
    }

/* From the end of the field `last`, since a caller's padding may hold anything too. */
#define ARM(box, last)                                                                             \
    memset((char *)&(box).it.last + sizeof(box).it.last, GUARD_BYTE,                               \
           (size_t)((box).guard + GUARD_SIZE - (uint8_t *)&(box).it.last) - sizeof(box).it.last)

#define CHECK(box) check_guard((box).guard, #box)
#define MUST(call) must(call, #call)

static inline void check_guard(const uint8_t *guard, const char *name)
{
    for (size_t i = 0; i < GUARD_SIZE; i++) {
        if (guard[i] != GUARD_BYTE) {
            printf("byte %zu past the end of %s was written\n", i, name);
            exit(EXIT_FAILURE);
        }
    }
}

static inline rs_result must(rs_result result, const char *call)
{
    if (result < 0) {
        printf("%s: %s\n", call, rs_strerror(result));
        exit(EXIT_FAILURE);
    }
    return result;
}

/* All that does not depend on the moment or on the estimator. */
static inline void print_reading(const char *who, const rs_reading *now)
{
    printf("%s reads: status %d, state %d, %s in %s (%s) of %s (%s), round %" PRIu32 " of %" PRIu32
           ", step %" PRId64 ", length %" PRId64 ", warning at %" PRId64 ", start %d, %" PRIu32
           " players, once %d, pending %d, buzzer %d, pressed %d, ready %d\n",
           who, now->status, now->state, now->display, now->phase, now->label, now->room,
           now->title, now->round, now->rounds, now->step, now->length_ns, now->warn_ns[0],
           now->start, now->min_players, now->once, now->pending, now->buzzer, now->pressed,
           now->ready);
}

static inline void print_event(const char *who, const rs_event *event)
{
    if (event->type == RS_EVENT_PHASE) {
        printf("%s: %s begins, round %" PRIu32 "\n", who, event->name, event->round);
    } else if (event->type == RS_EVENT_COMMAND) {
        printf("%s: command %d gives %d\n", who, event->command, event->result);
    } else if (event->type == RS_EVENT_RESULT && event->count > 0) {
        printf("%s: %s is first of %" PRIu32 "\n", who, event->players[0].name, event->count);
    } else if (event->type == RS_EVENT_MESSAGE && event->text[0]) {
        printf("%s: message %s\n", who, event->text);
    } else if (event->type == RS_EVENT_JOINED) {
        printf("%s: %s joins %s\n", who, event->name, event->room);
    }
}

#endif
