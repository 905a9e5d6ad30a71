/* rs_clock through its public functions, over datagrams in virtual time. */
#include "shared/nanos.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

TestSuite(clock_alone, .timeout = TEST_TIMEOUT);

#define MOST_IN_FLIGHT 64
#define TURN_NS        (250 * RS_MICROSECOND)

static const rs_clock_config EXACT = {.size = sizeof EXACT};

typedef struct {
    int64_t arrives_ns;
    bool is_reply;
    uint8_t bytes[RS_CLOCK_DATAGRAM];
} flight;

/* A test may change the link and the server at any time. */
typedef struct {
    rs_clock *clock;
    rs_clock_config server;
    int64_t now_ns;
    int64_t offset_ns; /* the truth */
    int64_t jitter_ns; /* on top of a millisecond */
    double loss;
    double doubling;
    rng random;

    flight flights[MOST_IN_FLIGHT];
    size_t flight_count;
    int requests;
    int used;
    int unused;
    int overtaken;
} world;

static world world_make(uint64_t seed, rs_sync sync)
{
    world made = {
        .server = EXACT, .now_ns = RS_HOUR, .offset_ns = -SECONDS(77) - 7, .random = {seed}};
    cr_assert_eq(rs_clock_create(&(rs_clock_config){sizeof EXACT, sync, 0}, &made.clock), RS_OK);
    return made;
}

static void post(world *self, flight sent)
{
    int copies =
        rng_chance(&self->random, self->loss) ? 0 : 1 + rng_chance(&self->random, self->doubling);
    for (; copies > 0; copies--) {
        cr_assert_lt(self->flight_count, MOST_IN_FLIGHT);
        sent.arrives_ns = self->now_ns + MS(1) + rng_between(&self->random, 0, self->jitter_ns);
        self->flights[self->flight_count++] = sent;
    }
}

static void deliver(world *self, flight came)
{
    if (came.is_reply) {
        rs_result result = rs_clock_receive(self->clock, came.bytes, sizeof came.bytes,
                                            came.arrives_ns, self->now_ns);
        cr_assert_geq(result, RS_OK);
        *(result == RS_OK ? &self->used : &self->unused) += 1;
        return;
    }
    int64_t there_ns = self->now_ns + self->offset_ns;
    there_ns -= there_ns % max_i64(self->server.resolution_ns, 1);
    cr_assert_eq(rs_clock_answer(&self->server, came.bytes, sizeof came.bytes, there_ns, there_ns,
                                 came.bytes),
                 RS_OK);
    came.is_reply = true;
    post(self, came);
}

static void take_turn(world *self)
{
    flight request = {0};
    bool is_due = self->now_ns >= rs_clock_deadline(self->clock);
    if (is_due != (rs_clock_request(self->clock, self->now_ns, request.bytes) == RS_OK)) {
        cr_assert_fail("a request and its deadline disagree");
    }
    if (is_due) {
        self->requests++;
        post(self, request);
    }
    self->now_ns += TURN_NS;
    for (size_t i = 0; i < self->flight_count; i++) {
        flight came = self->flights[i];
        if (came.arrives_ns <= self->now_ns) {
            memmove(&self->flights[i], &self->flights[i + 1],
                    (--self->flight_count - i) * sizeof came);
            self->overtaken += i > 0;
            deliver(self, came);
        }
    }
}

static rs_clock_reading read_now(const world *self)
{
    rs_clock_reading time = {.size = sizeof time};
    rs_clock_read(self->clock, self->now_ns, &time);
    return time;
}

static int64_t error_now(const world *self)
{
    return llabs(read_now(self).server_ns - (self->now_ns + self->offset_ns));
}

static void run_unchecked(world *self, int64_t span_ns)
{
    for (int64_t end_ns = self->now_ns + span_ns; self->now_ns < end_ns;) {
        take_turn(self);
    }
}

/* Every reading must be within its bound, and later than the one before. */
static void run(world *self, int64_t span_ns)
{
    for (int64_t end_ns = self->now_ns + span_ns; self->now_ns < end_ns;) {
        rs_clock_reading before = read_now(self);
        take_turn(self);
        rs_clock_reading time = read_now(self);
        if (before.bound_ns > 0 &&
            (error_now(self) > time.bound_ns || time.server_ns <= before.server_ns)) {
            cr_assert_fail("error %" PRId64 " ns, bound %" PRId64, error_now(self), time.bound_ns);
        }
    }
}

Test(clock_alone, it_syncs_in_ten_exchanges_and_holds_over_in_silence)
{
    world w = world_make(1, RS_SYNC_BEST);
    int64_t local_ns = 0;
    cr_expect_eq(read_now(&w).status, RS_STATUS_CONNECTING);
    run(&w, MS(100));
    cr_expect_eq(read_now(&w).status, RS_STATUS_SYNCING);
    cr_expect_eq(read_now(&w).samples, 5);
    cr_expect_eq(rs_clock_local_time(w.clock, 0, &local_ns), RS_ERR_UNSYNCED);
    run(&w, MS(100));
    cr_expect_eq(read_now(&w).status, RS_STATUS_SYNCED);
    cr_expect_eq(read_now(&w).rtt_ns, MS(2));
    cr_expect_eq(w.requests, 10);
    cr_expect_eq(rs_clock_local_time(w.clock, read_now(&w).server_ns, &local_ns), RS_OK);
    cr_expect_eq(local_ns, w.now_ns);
    w.loss = 1;
    run(&w, SECONDS(30));
    cr_expect_eq(read_now(&w).status, RS_STATUS_HOLDOVER);
    w.loss = 0;
    run(&w, MS(1200));
    cr_expect_eq(read_now(&w).status, RS_STATUS_SYNCED);
    rs_clock_destroy(w.clock);
}

Test(clock_alone, it_bears_loss_doubling_and_reordering)
{
    for (uint64_t seed = 1; seed <= 9; seed++) {
        world w = world_make(seed, (rs_sync)(seed % 3));
        w.loss = w.doubling = 0.2;
        w.jitter_ns = MS(60);
        run(&w, SECONDS(40));
        cr_expect_gt(read_now(&w).bound_ns, 0, "seed %" PRIu64 " never synced", seed);
        cr_expect(w.unused > 0 && w.overtaken > 0 && w.used < w.requests);
        cr_expect_lt(w.requests, 100, "a sync, then two a second at the most");
        cr_expect_lt(error_now(&w), MS(seed % 3 == RS_SYNC_BEST ? 8 : 31));
        rs_clock_destroy(w.clock);
    }
}

Test(clock_alone, a_server_that_starts_late_gets_a_quick_sync)
{
    world w = world_make(1, RS_SYNC_BEST);
    w.loss = 1;
    run(&w, SECONDS(30));
    cr_expect_lt(w.requests, 45);
    w.loss = 0;
    run(&w, MS(1400));
    cr_expect_eq(read_now(&w).status, RS_STATUS_SYNCED);
    rs_clock_destroy(w.clock);
}

Test(clock_alone, it_follows_a_restarted_server_and_ignores_the_old_ones_last_reply)
{
    world w = world_make(1, RS_SYNC_BEST);
    run(&w, SECONDS(10));
    while (w.flight_count == 0 || !w.flights[0].is_reply) {
        take_turn(&w);
    }
    w.flights[0].arrives_ns += SECONDS(1) + MS(200);
    w.offset_ns = -w.now_ns;
    run_unchecked(&w, MS(1150));
    int requests = w.requests;
    run(&w, SECONDS(1));
    cr_expect_eq(w.unused, 1);
    cr_expect_geq(w.requests - requests, 2);
    cr_expect_lt(error_now(&w), 10 * RS_MICROSECOND);
    run(&w, SECONDS(5));
    cr_expect_lt(read_now(&w).bound_ns, MS(3));
    rs_clock_destroy(w.clock);
}

Test(clock_alone, a_reply_to_an_earlier_run_of_the_client_is_ignored)
{
    world old = world_make(1, RS_SYNC_SINGLE);
    run(&old, MS(1));
    cr_assert(old.flights[0].is_reply);
    world w = world_make(1, RS_SYNC_SINGLE);
    w.now_ns += SECONDS(5);
    take_turn(&w);
    cr_expect_eq(
        rs_clock_receive(w.clock, old.flights[0].bytes, RS_CLOCK_DATAGRAM, w.now_ns, w.now_ns),
        RS_NONE);
    rs_clock_destroy(old.clock);
    rs_clock_destroy(w.clock);
}

Test(clock_alone, the_bound_covers_the_step_of_the_servers_clock)
{
    world w = world_make(1, RS_SYNC_BEST);
    w.server.resolution_ns = MS(20);
    run(&w, SECONDS(30));
    cr_expect_eq(read_now(&w).status, RS_STATUS_SYNCED);
    cr_expect_lt(w.requests, 45);
    rs_clock_destroy(w.clock);
}

Test(clock_alone, the_datagrams_never_change_and_nothing_else_is_taken_for_one)
{
    static const uint8_t request[RS_CLOCK_DATAGRAM + 1] = "RSC?\1\2\3\4";
    static const uint8_t golden[] =
        "RSC!\1\2\3\4\xff\xff\xff\xff\xff\xff\xff\xfe\0\0\0\0\0\0\1\2\0\0\0\5";
    uint8_t reply[RS_CLOCK_DATAGRAM + 1] = {0};
    world w = world_make(1, RS_SYNC_BEST);
    w.server.resolution_ns = 5;
    for (size_t length = 0; length <= sizeof reply; length++) {
        bool whole = length == RS_CLOCK_DATAGRAM;
        cr_expect_eq(rs_clock_answer(&w.server, request, length, -2, 258, reply),
                     whole ? RS_OK : RS_ERR_MALFORMED);
        cr_expect_eq(rs_clock_receive(w.clock, golden, length, 0, 0),
                     whole ? RS_NONE : RS_ERR_MALFORMED);
        /* Or two servers could be set to answer each other for ever. */
        cr_expect_eq(rs_clock_answer(&EXACT, golden, length, 0, 0, reply), RS_ERR_MALFORMED);
        cr_expect_eq(rs_clock_receive(w.clock, request, length, 0, 0), RS_ERR_MALFORMED);
    }
    cr_expect_arr_eq(reply, golden, sizeof reply);
    rs_clock_destroy(w.clock);
}

Test(clock_alone, misuse_is_reported)
{
    uint8_t bytes[RS_CLOCK_DATAGRAM];
    rs_clock *none = NULL;
    world w = world_make(1, RS_SYNC_BEST);
    cr_expect_eq(rs_clock_create(NULL, &none), RS_ERR_NULL);
    cr_expect_eq(rs_clock_create(&(rs_clock_config){0}, &none), RS_ERR_SIZE);
    cr_expect_eq(rs_clock_create(&(rs_clock_config){sizeof EXACT, 3, 0}, &none), RS_ERR_RANGE);
    cr_expect_eq(rs_clock_create(&(rs_clock_config){sizeof EXACT, 0, -1}, &none), RS_ERR_RANGE);
    cr_expect_eq(rs_clock_create(&(rs_clock_config){sizeof EXACT, 0, RS_MAX_RESOLUTION + 1}, &none),
                 RS_ERR_RANGE);
    cr_expect_eq(rs_clock_deadline(none), RS_NEVER);
    cr_expect_eq(rs_clock_request(w.clock, -1, bytes), RS_ERR_RANGE);
    cr_expect_eq(rs_clock_request(w.clock, 9, NULL), RS_ERR_NULL);
    cr_expect_eq(rs_clock_request(w.clock, 9, bytes), RS_OK);
    cr_expect_eq(rs_clock_request(w.clock, 8, bytes), RS_ERR_BACKWARDS);
    cr_expect_eq(rs_clock_answer(&EXACT, bytes, sizeof bytes, 2, 1, bytes), RS_ERR_BACKWARDS);
    cr_expect_eq(rs_clock_answer(&EXACT, bytes, sizeof bytes, 0, INT64_MAX, bytes), RS_ERR_RANGE);
    cr_expect_eq(rs_clock_receive(w.clock, bytes, sizeof bytes, 11, 10), RS_ERR_BACKWARDS);
    cr_expect_eq(rs_clock_receive(w.clock, NULL, 1, 10, 10), RS_ERR_NULL);
    cr_expect_eq(rs_clock_read(w.clock, 0, &(rs_clock_reading){0}), RS_ERR_SIZE);
    rs_clock_destroy(none);
    rs_clock_destroy(w.clock);
}
