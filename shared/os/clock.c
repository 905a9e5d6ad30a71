#include "shared/os/clock.h"

int64_t rs_now(void)
{
    return clock_read(CLOCK_BOOTTIME);
}
