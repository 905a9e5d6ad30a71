#include "client/clock/sampler.h"

#include "shared/hash.h"
#include "shared/nanos.h"

#define SYNC_SAMPLES 10

/* Far enough apart to meet different queues, and close enough for a sync to feel instant. */
#define BURST_GAP_NS (20 * RS_MILLISECOND)

uint32_t sampler_needed(rs_sync method)
{
    return method == RS_SYNC_SINGLE ? 1 : SYNC_SAMPLES;
}

void sampler_start(sampler *self, rs_sync method, uint64_t seed)
{
    *self = (sampler){
        .method = method, .seed = hash_number(HASH_START, seed), .interval_ns = SAMPLE_INTERVAL_NS};
}

void sampler_burst(sampler *self)
{
    self->burst_left = sampler_needed(self->method);
    self->due_ns = 0;
}

int64_t sampler_deadline(const sampler *self)
{
    /* The textbook methods send each request when the last reply arrives. */
    bool in_turn = self->method != RS_SYNC_BEST && self->burst_left > 0;
    uint32_t unanswered = self->next_id - self->oldest_id;
    return unanswered < (in_turn ? 1 : MAX_UNANSWERED) ? self->due_ns : RS_NEVER;
}

int64_t sampler_longest_gap(const sampler *self)
{
    return self->interval_ns + self->interval_ns / 8;
}

int64_t sampler_waiting_since(const sampler *self)
{
    return self->oldest_id == self->next_id ? 0 : self->sent_ns[self->oldest_id % MAX_UNANSWERED];
}

/* Within an eighth either way. Clients that joined together so drift apart instead of coming at the
 * server in waves, and none falls in step with something periodic on its link. */
static int64_t scattered_interval(const sampler *self)
{
    uint64_t noise = hash_number(self->seed, self->next_id) >> 16;
    return self->interval_ns / 8 * 7 + (int64_t)(noise % (uint64_t)(self->interval_ns / 4));
}

bool sampler_request(sampler *self, int64_t now_ns, uint32_t *id)
{
    if (now_ns < sampler_deadline(self)) {
        return false;
    }
    self->burst_left -= self->burst_left > 0;
    int64_t burst_gap_ns = self->method == RS_SYNC_BEST ? BURST_GAP_NS : 0;
    self->due_ns = now_ns + (self->burst_left > 0 ? burst_gap_ns : scattered_interval(self));
    *id = self->next_id++;
    self->sent_ns[*id % MAX_UNANSWERED] = now_ns;
    return true;
}

bool sampler_reply(sampler *self, const msg_time *reply, int64_t arrived_ns, exchange *out)
{
    if (self->oldest_id == self->next_id || reply->id != self->oldest_id) {
        return false;
    }
    self->oldest_id++;
    self->interval_ns = max_i64(reply->interval_ns, SAMPLE_INTERVAL_NS);
    /* A crowd may have left since the next request was planned. */
    self->due_ns = min_i64(self->due_ns, arrived_ns + sampler_longest_gap(self));
    *out = (exchange){.t1 = self->sent_ns[reply->id % MAX_UNANSWERED],
                      .t2 = reply->received_ns,
                      .t3 = reply->sent_ns,
                      .t4 = arrived_ns};
    return true;
}
