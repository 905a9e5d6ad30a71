#include "shared/command.h"

#include "shared/checks.h"
#include "shared/layout.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

bool command_is_operators(rs_command_type type)
{
    return (type >= RS_COMMAND_START && type <= RS_COMMAND_MESSAGE) ||
           (type >= RS_COMMAND_SET && type <= RS_COMMAND_RELOAD);
}

bool command_depends_on_phase(rs_command_type type)
{
    return type == RS_COMMAND_ADD || type == RS_COMMAND_SET || type == RS_COMMAND_NEXT ||
           type == RS_COMMAND_BACK || type == RS_COMMAND_GOTO || type == RS_COMMAND_REOPEN;
}

static rs_result take_seen(msg_command *out, const rs_reading *seen)
{
    REQUIRE_STRUCT(seen);
    REQUIRE(is_server_time(seen->began_ns), RS_ERR_RANGE);
    bool synced = seen->status == RS_STATUS_SYNCED || seen->status == RS_STATUS_HOLDOVER;
    out->seen = synced ? SEEN_BEGAN : SEEN_ON_JOINING;
    out->began_ns = seen->began_ns;
    return RS_OK;
}

rs_result command_from_api(msg_command *out, const rs_command *in)
{
    REQUIRE(command_is_operators(in->type), RS_ERR_RANGE);
    REQUIRE(in->value >= -RS_MAX_LENGTH && in->value <= RS_MAX_LENGTH, RS_ERR_RANGE);
    *out = (msg_command){.type = in->type, .value = in->value, .all_rooms = in->all_rooms};
    REQUIRE(utf8_copy(out->text, sizeof out->text, in->text), RS_ERR_TEXT);
    return in->seen && !in->all_rooms && command_depends_on_phase(in->type)
               ? take_seen(out, in->seen)
               : RS_OK;
}

void command_sign(const msg_command *command, signing_context context, rs_sign_fn *sign, void *key,
                  uint8_t signature[RS_SIGNATURE_SIZE])
{
    char purpose[] = "roundsync command";
    char room[RS_NAME_SIZE] = "";
    utf8_append(room, sizeof room, context.room);
    msg_command copy = *command;

    uint8_t bytes[RS_MAX_PACKET];
    wire w = wire_writer(bytes, sizeof bytes);
    wire_text(&w, purpose, sizeof purpose);
    wire_u64(&w, &context.challenge.epoch);
    wire_u64(&w, &context.challenge.connection);
    wire_u64(&w, &context.client_id);
    wire_text(&w, room, sizeof room);
    wire_signed_part(&w, &copy, context.extended);
    sign(key, bytes, w.used, signature);
}

void command_sign_hello(const msg_hello *hello, challenge greeting, rs_sign_fn *sign, void *key,
                        uint8_t signature[RS_SIGNATURE_SIZE])
{
    signing_context context = {greeting, hello->client_id, hello->room, false};
    command_sign(&(msg_command){0}, context, sign, key, signature);
}
