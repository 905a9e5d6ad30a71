#include "client/clock/sampler.h"

#include "shared/hash.h"
#include "shared/nanos.h"

#include <string.h>

#define INTERVAL_NS RS_SECOND

/* Far enough apart to meet different queues, and close enough for a sync to feel instant. */
#define BURST_GAP_NS (20 * RS_MILLISECOND)

void sampler_init(sampler *self, bool in_turn)
{
    *self = (sampler){.in_turn = in_turn, .interval_ns = INTERVAL_NS};
}

void sampler_connect(sampler *self, uint64_t seed)
{
    uint32_t next_id = self->next_id;
    sampler_init(self, self->in_turn);
    self->reliable = true;
    self->seed = hash_number(HASH_START, seed);
    self->oldest_id = self->next_id = next_id;
}

static uint32_t unanswered(const sampler *self)
{
    return self->next_id - self->oldest_id;
}

void sampler_burst(sampler *self, uint32_t count)
{
    bool was_resting = self->burst_left == 0;
    self->burst_left = count > unanswered(self) ? count - unanswered(self) : 0;
    if (self->burst_left > 0 && (was_resting || self->in_turn)) {
        self->due_ns = 0;
    }
}

void sampler_doubt(sampler *self)
{
    if (!self->reliable) {
        memset(self->sent, 0, sizeof self->sent);
        self->oldest_id = self->next_id;
    }
}

void sampler_pace(sampler *self, int64_t interval_ns, bool hurried, int64_t now_ns)
{
    self->interval_ns = max_i64(interval_ns, INTERVAL_NS);
    self->hurried = hurried;
    /* A crowd may have left since the next request was planned. */
    self->due_ns = min_i64(self->due_ns, now_ns + sampler_longest_gap(self) / (hurried ? 2 : 1));
}

int64_t sampler_deadline(const sampler *self)
{
    return self->reliable && unanswered(self) == MAX_UNANSWERED ? RS_NEVER : self->due_ns;
}

int64_t sampler_longest_gap(const sampler *self)
{
    return self->interval_ns + self->interval_ns / 8;
}

int64_t sampler_waiting_since(const sampler *self)
{
    return unanswered(self) == 0 ? 0 : self->sent[self->oldest_id % MAX_UNANSWERED].sent_ns;
}

/* Within an eighth either way. Clients that joined together so drift apart instead of coming at the
 * server in waves, and none falls in step with something periodic on its link. */
static int64_t scattered_interval(const sampler *self)
{
    int64_t mean_ns = self->interval_ns / (self->hurried ? 2 : 1);
    uint64_t noise = hash_number(self->seed, self->next_id) >> 16;
    return mean_ns / 8 * 7 + (int64_t)(noise % (uint64_t)(mean_ns / 4));
}

bool sampler_request(sampler *self, int64_t now_ns, uint32_t *id)
{
    if (now_ns < sampler_deadline(self)) {
        return false;
    }
    if (self->seed == 0) {
        /* With no connection, replies to an earlier run of this program can reach this one. */
        self->seed = hash_number(HASH_START, (uint64_t)now_ns);
        self->oldest_id = self->next_id = (uint32_t)(self->seed >> 32);
    }
    self->burst_left -= self->burst_left > 0;
    bool is_quick = self->burst_left > 0 && !self->in_turn;
    self->due_ns = now_ns + (is_quick ? BURST_GAP_NS : scattered_interval(self));
    *id = self->next_id++;
    self->sent[*id % MAX_UNANSWERED] = (time_request){true, *id, now_ns};
    return true;
}

bool sampler_reply(sampler *self, uint32_t id, int64_t *sent_ns)
{
    time_request *request = &self->sent[id % MAX_UNANSWERED];
    if (!request->waiting || request->id != id) {
        return false;
    }
    request->waiting = false;
    *sent_ns = request->sent_ns;
    /* Those that it has overtaken are taken for lost, but are still welcome. */
    if (id - self->oldest_id < unanswered(self)) {
        self->oldest_id = id + 1;
    }
    return true;
}
