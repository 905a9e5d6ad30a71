#include "tests/tools/soak/tally.h"

#include "shared/nanos.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* malloc takes memory from the system 132 KiB at a time. */
#define MOST_GROWTH_KIB 256

void tally_footprint(tally *self, const child *process, int quarter)
{
    footprint seen = footprint_of(process);
    period *now = &self->quarters[quarter];
    if (seen.resident_kib < 0 || seen.files < 0) {
        return;
    }
    bool first = now->looks++ == 0;
    now->resident_kib = min_i64(seen.resident_kib, first ? INT64_MAX : now->resident_kib);
    now->allocated_kib = min_i64(seen.allocated_kib, first ? INT64_MAX : now->allocated_kib);
    now->looks_by_files[min_i64(seen.files, MOST_FILES)]++;
}

static int64_t median_files(const period *of)
{
    int64_t files = 0;
    for (uint32_t seen = of->looks_by_files[0]; 2 * seen < of->looks;) {
        seen += of->looks_by_files[++files];
    }
    return files;
}

void tally_readings(tally *self, child *client, const endpoint *server, int quarter)
{
    for (json_t *tick; (tick = child_next_event(client, "tick", 0));) {
        int64_t error_us = imaxabs(tick_error_us(tick, server));
        self->readings++;
        self->quarters[quarter].synced += strcmp(event_text(tick, "status"), "synced") == 0;
        self->outside += error_us > event_number(tick, "bound_us");
        self->worst_us = max_i64(self->worst_us, error_us);
    }
    child_forget(client);
}

void tally_print_heading(void)
{
    printf("\n%-22s %15s %15s %7s %9s %8s %9s\n", "", "resident KiB", "allocated KiB", "files",
           "readings", "outside", "worst ms");
}

static void print_change(int width, int64_t early, int64_t late)
{
    char text[48] = "";
    if (late > 0) {
        snprintf(text, sizeof text, "%" PRId64 " %+" PRId64, late, late - early);
    }
    printf(" %*s", width, text);
}

static const char *find_fault(const tally *self, bool is_client)
{
    const period *early = &self->quarters[1];
    const period *late = &self->quarters[QUARTERS - 1];
    if (self->outside > 0) {
        return "a reading was outside its bound";
    }
    if (late->allocated_kib - early->allocated_kib > MOST_GROWTH_KIB) {
        return "its memory has grown";
    }
    if (median_files(late) > median_files(early)) {
        return "it holds more files open";
    }
    return is_client && late->synced == 0 ? "it was not synced at the end" : NULL;
}

bool tally_judge(const tally *self, const char *site, const char *role, bool is_client)
{
    const period *early = &self->quarters[1];
    const period *late = &self->quarters[QUARTERS - 1];
    printf("%-10s %-11s", site, role);
    print_change(15, early->resident_kib, late->resident_kib);
    print_change(15, early->allocated_kib, late->allocated_kib);
    print_change(7, median_files(early), median_files(late));
    if (is_client) {
        printf(" %9" PRId64 " %8" PRId64 " %9.2f", self->readings, self->outside,
               (double)self->worst_us / 1000);
    }
    printf("\n");
    const char *fault = find_fault(self, is_client);
    if (fault) {
        fflush(stdout);
        report("%s %s: %s", site, role, fault);
    }
    return !fault;
}
