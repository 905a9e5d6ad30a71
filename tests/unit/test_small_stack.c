/* Games call from job threads and fibres, whose stacks are small. */
#include "roundsync.h"
#include "tests/support/test.h"

#include <pthread.h>

TestSuite(small_stack, .timeout = TEST_TIMEOUT);

#define STACK_BYTES ((size_t)32 * 1024)
#define OFFSET_NS   SECONDS(77)

/* Runs until the history is full. Assertions need more stack than this thread has. */
static void *sync_for_a_quarter_hour(void *result)
{
    const rs_clock_config config = {.size = sizeof config};
    rs_clock *clock = NULL;
    if (rs_clock_create(&config, &clock) != RS_OK) {
        return NULL;
    }
    rng random = {1};
    int64_t now_ns = SECONDS(1);
    for (; now_ns < SECONDS(900); now_ns += MS(20)) {
        uint8_t bytes[RS_CLOCK_DATAGRAM];
        if (rs_clock_request(clock, now_ns, bytes) == RS_OK) {
            int64_t server_ns = now_ns + OFFSET_NS + rng_between(&random, MS(1), MS(5));
            int64_t back_ns = server_ns - OFFSET_NS + rng_between(&random, MS(1), MS(5));
            rs_clock_answer(&config, bytes, sizeof bytes, server_ns, server_ns, bytes);
            rs_clock_receive(clock, bytes, sizeof bytes, back_ns, back_ns);
        }
    }
    rs_clock_reading time = {.size = sizeof time};
    rs_clock_read(clock, now_ns, &time);
    *(int64_t *)result = time.server_ns - now_ns;
    rs_clock_destroy(clock);
    return NULL;
}

Test(small_stack, the_clock_syncs_on_a_thread_with_32_kib)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    if (pthread_attr_setstacksize(&small, STACK_BYTES) != 0) {
        cr_skip_test("this system has no threads that small");
    }
    int64_t offset_ns = 0;
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, &small, sync_for_a_quarter_hour, &offset_ns), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    cr_expect_float_eq((double)offset_ns, (double)OFFSET_NS, (double)MS(1));
}
