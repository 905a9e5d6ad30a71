/* What the soak test has seen of one program, or of all that have taken one place in turn. */
#ifndef TESTS_TOOLS_SOAK_TALLY_H
#define TESTS_TOOLS_SOAK_TALLY_H

#include "client/tools/launch.h"
#include "tests/tools/footprint.h"

/* The run has four. The first is for settling, and the second is compared with the last. */
#define QUARTERS 4

#define MOST_FILES 1024

/* Memory is the least seen, and files the median, so that what comes and goes is not growth. */
typedef struct {
    int64_t resident_kib;
    int64_t allocated_kib;
    uint32_t looks;
    uint32_t looks_by_files[MOST_FILES + 1];
    int64_t synced; /* readings that were not in holdover */
} period;

typedef struct {
    period quarters[QUARTERS];
    int64_t readings;
    int64_t outside; /* their bound */
    int64_t worst_us;
} tally;

void tally_footprint(tally *self, const child *process, int quarter);

/* Takes all the events that a client has printed. */
void tally_readings(tally *self, child *client, const endpoint *server, int quarter);

void tally_print_heading(void);

/* Prints a row. False, with a report, for growth or for a reading outside its bound. */
bool tally_judge(const tally *self, const char *site, const char *role, bool is_client);

#endif
