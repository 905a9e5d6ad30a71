/* What the fuzzers have found. */
#include "server/core/record.h"
#include "shared/layout.h"
#include "shared/nanos.h"
#include "tests/support/test.h"

TestSuite(fuzz_findings, .timeout = TEST_TIMEOUT);

static bool encodes(record *match)
{
    uint8_t bytes[RS_MAX_PACKET];
    wire w = wire_writer(bytes, sizeof bytes);
    record_layout(&w, match);
    return !w.fault;
}

static record *restored_at(anchor point, rs_end end)
{
    phase only = {.length_ns = MS(1), .end = end};
    description match = {.schedule = {.head.phase_count = 1, .phases = &only}};
    cr_assert(schedule_finish(&match.schedule));
    record *restored = record_create(&match, 1, 0);

    uint8_t bytes[RS_MAX_PACKET];
    wire w = wire_writer(bytes, sizeof bytes);
    wire_server_time(&w, &(int64_t){0});
    wire_plan(&w, &(plan){.count = 1, .anchors = {point}}, false);
    wire_notice(&w, &(notice){0});
    w = wire_reader(bytes, w.used);
    record_layout_1(&w, restored);
    cr_assert(!w.fault && encodes(restored));
    return restored;
}

/* One that did not could be neither saved nor sent, and the screens would never hear of it. */
Test(fuzz_findings, a_plan_restored_at_its_limits_still_encodes_after_a_change)
{
    static const anchor AT_LIMITS[] = {
        {.step = MAX_STEP, .motion = MOTION_RUNNING},
        {.remaining_ns = SECONDS(9), .length_ns = MAX_SERVER_NS, .motion = MOTION_RUNNING},
        {.at_ns = -MAX_SERVER_NS, .remaining_ns = -MAX_SERVER_NS, .motion = MOTION_RUNNING}};
    const msg_command add = {.type = RS_COMMAND_ADD, .value = SECONDS(1)};
    for (rs_end end = RS_END_ADVANCE; end <= RS_END_OVERTIME; end++) {
        for (size_t i = 0; i < COUNT(AT_LIMITS); i++) {
            record *steered = restored_at(AT_LIMITS[i], end);
            record *frozen = record_copy(steered);
            char reason[RS_TEXT_SIZE] = "";
            cr_assert_eq(
                record_command(steered, &add, NULL, (timing){SECONDS(1), MS(1300)}, reason), RS_OK);
            record_freeze(frozen, SECONDS(1));
            cr_expect(encodes(steered) && encodes(frozen), "end %d, anchor %zu", end, i);
            record_destroy(steered);
            record_destroy(frozen);
        }
    }
}
