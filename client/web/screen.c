#include "client/web/screen.h"

web_screen screen;

rs_reading screen_read(int64_t local_ns)
{
    rs_reading reading = {.size = sizeof reading};
    rs_replica_read(screen.replica, local_ns, &reading);
    if (reading_has_time(&reading) && screen.clock.doubted_ns > 0) {
        reading.status = RS_STATUS_HOLDOVER;
        reading.bound_ns += screen.clock.doubted_ns;
    }
    return reading;
}
