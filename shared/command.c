#include "shared/command.h"

#include "shared/checks.h"
#include "shared/utf8.h"

rs_result command_from_api(msg_command *out, const rs_command *in)
{
    REQUIRE(in->type >= RS_COMMAND_START && in->type <= RS_COMMAND_MESSAGE, RS_ERR_RANGE);
    REQUIRE(in->value >= -RS_MAX_LENGTH && in->value <= RS_MAX_LENGTH, RS_ERR_RANGE);
    *out = (msg_command){.type = in->type, .value = in->value};
    return utf8_copy(out->text, sizeof out->text, in->text) ? RS_OK : RS_ERR_TEXT;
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
    wire_signed_part(&w, &copy);
    sign(key, bytes, w.used, signature);
}
