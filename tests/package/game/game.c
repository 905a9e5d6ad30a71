/* A game, in C or C++, with functions of its own that are named like the library's inner ones. */
#include <roundsync.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
int queue_push(void);
int timeline_at(void);
#ifdef __cplusplus
}
#endif

static int own_calls;

int queue_push(void)
{
    return ++own_calls;
}

int timeline_at(void)
{
    return ++own_calls;
}

static bool has_a_client(void)
{
    bool made = false;
#ifdef WITH_CLIENT
    static rs_client_config config;
    config.size = sizeof config;
    config.server = "127.0.0.1:no port";
    rs_client *client = NULL;
    made = rs_client_create(&config, &client) == RS_ERR_ADDRESS && rs_now() > 0;
#endif
    return made;
}

int main(void)
{
    static rs_phase phase;
    phase.name = "play";
    phase.length_ns = RS_MINUTE;
    static rs_match match;
    match.size = sizeof match;
    match.phases = &phase;
    match.phase_count = 1;
    match.phase_size = sizeof phase;
    static rs_authority_config config;
    config.size = sizeof config;
    static rs_reading now;
    now.size = sizeof now;

    rs_authority *authority = NULL;
    rs_authority_create(&config, 0, &authority);
    rs_authority_add_room(authority, &match);
    rs_authority_read(authority, NULL, 18 * RS_SECOND, &now);
    rs_authority_destroy(authority);

    queue_push();
    printf("%s, %d own calls%s\n", now.display, timeline_at(), has_a_client() ? ", client" : "");
    return 0;
}
