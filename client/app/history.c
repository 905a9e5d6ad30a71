#include "client/app/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t midpoint_ns(const rs_sample *sample)
{
    int64_t low_ns = sample->t3 - sample->t4;
    return low_ns + (sample->t2 - sample->t1 - low_ns) / 2;
}

void history_add(history *self, const rs_sample *sample)
{
    bool new_clock = self->count > 0 && sample->number <= self->samples[self->count - 1].number;
    if (self->count == 0 || new_clock) {
        *self = (history){.single_ns = midpoint_ns(sample)};
    }
    if (self->mean_count < HISTORY_MEAN) {
        self->mean_rest_ns += (double)(midpoint_ns(sample) - self->single_ns);
        self->mean_count++;
    }
    if (self->count == HISTORY_LENGTH) {
        self->count--;
        memmove(self->samples, self->samples + 1, sizeof *sample * (size_t)self->count);
    }
    self->samples[self->count++] = *sample;
}

history_point history_at(const history *self, int index)
{
    const rs_sample *sample = &self->samples[index];
    const rs_sample *newest = &self->samples[self->count - 1];
    double drifted_ns = (double)(newest->t4 - sample->t4) * newest->drift_ppm / 1e6;
    double single = (double)(self->single_ns - newest->offset_ns) + drifted_ns;
    return (history_point){
        .low = (double)(sample->t3 - sample->t4 - newest->offset_ns) + drifted_ns,
        .high = (double)(sample->t2 - sample->t1 - newest->offset_ns) + drifted_ns,
        .estimate = (double)(sample->offset_ns - newest->offset_ns) + drifted_ns,
        .bound = (double)sample->bound_ns,
        .single = single,
        .mean = single + self->mean_rest_ns / self->mean_count,
    };
}

static int compare_doubles(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

double history_reach_ns(const history *self)
{
    double ends[HISTORY_LENGTH] = {0};
    for (int i = 0; i < self->count; i++) {
        history_point point = history_at(self, i);
        ends[i] = fmax(fabs(point.low), fabs(point.high));
    }
    qsort(ends, (size_t)self->count, sizeof *ends, compare_doubles);
    return fmax(1.25 * ends[self->count * 2 / 3], 2 * RS_MICROSECOND);
}
