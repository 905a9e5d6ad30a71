/* What the fuzzers have found. */
#include "server/core/course.h"
#include "shared/nanos.h"
#include "shared/protocol.h"
#include "tests/support/test.h"

TestSuite(fuzz_findings, .timeout = TEST_TIMEOUT);

static bool encodes(plan course)
{
    uint8_t bytes[RS_MAX_PACKET];
    wire w = wire_writer(bytes, sizeof bytes);
    wire_plan(&w, &course);
    return !w.fault;
}

/* One that did not could be neither saved nor sent, and the screens would never hear of it. */
Test(fuzz_findings, a_plan_restored_at_its_limits_still_encodes_after_a_change)
{
    static const anchor AT_LIMITS[] = {
        {.step = MAX_STEP, .motion = MOTION_RUNNING},
        {.remaining_ns = SECONDS(9), .length_ns = MAX_SERVER_NS, .motion = MOTION_RUNNING},
        {.at_ns = -MAX_SERVER_NS, .remaining_ns = -MAX_SERVER_NS, .motion = MOTION_RUNNING}};
    for (rs_end end = RS_END_ADVANCE; end <= RS_END_OVERTIME; end++) {
        schedule match = {.head.phase_count = 1, .phases = {{.length_ns = MS(1), .end = end}}};
        cr_assert(schedule_finish(&match));
        course_context context = {.match = &match, .now_ns = SECONDS(1), .lead_ns = MS(300)};
        for (size_t i = 0; i < COUNT(AT_LIMITS); i++) {
            plan steered = {.count = 1, .anchors = {AT_LIMITS[i]}};
            plan frozen = steered;
            cr_assert(encodes(steered));
            cr_assert_eq(course_steer(&steered, context, RS_COMMAND_ADD, SECONDS(1)), RS_OK);
            course_freeze(&frozen, &match, context.now_ns);
            cr_expect(encodes(steered) && encodes(frozen), "end %d, anchor %zu", end, i);
        }
    }
}
