#include "tests/support/witness.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

sandbox *fault_sandbox(void)
{
    sandbox *box = sandbox_open();
    const char *usual = getenv("ASAN_OPTIONS");
    setenv(
        "ASAN_OPTIONS",
        sandbox_format(box, "%s:verify_asan_link_order=0:quarantine_size_mb=1", usual ? usual : ""),
        1);
    return box;
}

const char *fault_built(sandbox *box, const char *name)
{
    char own[PATH_MAX] = "";
    cr_assert_gt(readlink("/proc/self/exe", own, sizeof own - 1), 0);
    return sandbox_format(box, "%s/%s", dirname(own), name);
}

witness witness_begin(const char *const *server_extra)
{
    witness self = {.box = fault_sandbox(), .began_ns = rs_now()};
    self.server = process_server(self.box, server_extra);
    self.client = process_client(self.box, &self.server, WORDS("--name", "witness"));
    process_event(self.client, "tick");
    self.before = footprint_of(self.server.process);
    return self;
}

void witness_await_sample(child *client)
{
    int64_t now_us = rs_now() / RS_MICROSECOND;
    json_t *sample = NULL;
    do {
        sample = process_event(client, "sample");
    } while (event_number(sample, "local_us") - event_number(sample, "rtt_us") < now_us);
}

int witness_count(child *process, const char *name)
{
    int count = 0;
    size_t index = 0;
    json_t *event = NULL;
    json_array_foreach (child_events(process), index, event) {
        count += event_is(event, name);
    }
    return count;
}

void witness_expect_unharmed(child *client, const endpoint *server)
{
    cr_expect_eq(witness_count(client, "synced"), 1, "it had to sync again");
    cr_expect_gt(witness_count(client, "tick"), 0);
    cr_expect_str_empty(child_errors(client), "%s", child_errors(client));
    size_t index = 0;
    json_t *tick = NULL;
    json_array_foreach (child_events(client), index, tick) {
        if (event_is(tick, "tick")) {
            int64_t error_us = tick_error_us(tick, server);
            int64_t bound_us = event_number(tick, "bound_us");
            cr_assert_leq(imaxabs(error_us), bound_us,
                          "off by %" PRId64 " us, with a bound of %" PRId64, error_us, bound_us);
        }
    }
}

/* Room for full event queues and for every slot in use. ASan pads each allocation. */
static int64_t most_growth_kib(void)
{
    return dlsym(RTLD_DEFAULT, "__asan_init") ? 16384 : 2048;
}

void witness_expect_flat_memory(const child *process, footprint before)
{
    footprint after = footprint_of(process);
    int64_t growth_kib = after.allocated_kib - before.allocated_kib;
    cr_assert(before.allocated_kib > 0 && after.allocated_kib > 0, "it is not running");
    cr_log_info("%s grew by %" PRId64 " KiB", child_name(process), growth_kib);
    cr_expect_leq(growth_kib, most_growth_kib(), "it grew by %" PRId64 " KiB", growth_kib);
}

void witness_end(const witness *self)
{
    witness_await_sample(self->client);
    witness_expect_flat_memory(self->server.process, self->before);
    cr_expect_eq(footprint_of(self->server.process).files, self->before.files);
    process_stop(self->client);
    process_stop(self->server.process);
    witness_expect_unharmed(self->client, &self->server);
}
