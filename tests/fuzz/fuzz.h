/* What the fuzz targets share. Each target_NAME.c defines the first two functions. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "shared/protocol.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* Calls fuzz_seed with a few good inputs. Made afresh for each run, they cannot go stale. */
void fuzz_make_seeds(void);

/* Writes one into the folder $FUZZ_CORPUS. */
void fuzz_seed(const void *bytes, size_t length);

/* A promise that must hold for any input. */
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* What both state machines promise of their output. */
void expect_sound_packet(const rs_packet *packet, message *decoded);
void expect_sound_event(const rs_event *event);
void expect_sound_reading(const rs_reading *reading);

/* A state machine that still wants a call at the same instant after this many would spin. */
#define MOST_TURNS 10000

#endif
