/* Commands and addresses, as they are typed. */
#include "shared/cli/typed_address.h"
#include "shared/cli/typed_command.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>

TestSuite(typed, .timeout = TEST_TIMEOUT);

static const struct {
    const char *line;
    const char *written;
    int64_t value;
    const char *text;
    rs_command_type type;
    bool all_rooms;
} COMMANDS[] = {
    {" Buzz \r", "buzz", .type = RS_COMMAND_BUZZ},
    {"add  -1:30", "add -1m30s", -SECONDS(90), .type = RS_COMMAND_ADD},
    {"set 12 min", "set 12m", 12 * RS_MINUTE, .type = RS_COMMAND_SET},
    {"pause", "pause", .type = RS_COMMAND_PAUSE},
    {"pause 1m30", "pause 1m30s", SECONDS(90), .type = RS_COMMAND_TIMEOUT},
    {"goto ３", "goto 3", 3, .type = RS_COMMAND_GOTO},
    {"goto 2nd half", "goto 2nd half", 0, "2nd half", .type = RS_COMMAND_GOTO},
    {"goto 2  speech#2", "goto 2 speech#2", 2, "speech#2", .type = RS_COMMAND_GOTO},
    {"rounds 6", "rounds 6", 6, .type = RS_COMMAND_ROUNDS},
    {"rounds endless", "rounds endless", .type = RS_COMMAND_ROUNDS},
    {"back", "back", .type = RS_COMMAND_BACK},
    {"undo", "undo", .type = RS_COMMAND_UNDO},
    {"finish", "finish", .type = RS_COMMAND_FINISH},
    {"reopen", "reopen", .type = RS_COMMAND_REOPEN},
    {"reload", "reload", .type = RS_COMMAND_RELOAD},
    {"rooms", "rooms", .type = RS_COMMAND_ROOMS},
    {"--all-rooms next", "next", .type = RS_COMMAND_NEXT, .all_rooms = true},
    {"add 1m --all-rooms", "add 1m", RS_MINUTE, .type = RS_COMMAND_ADD, .all_rooms = true},
    {"message a  --all-rooms", "message", 0, "a  --all-rooms", .type = RS_COMMAND_MESSAGE},
    {"message", "message", .type = RS_COMMAND_MESSAGE},
    {" ", "unknown", .type = RS_COMMAND_NONE},
};

Test(typed, a_line_becomes_a_command_and_is_written_back)
{
    for (size_t i = 0; i < COUNT(COMMANDS); i++) {
        char line[64];
        snprintf(line, sizeof line, "%s", COMMANDS[i].line);
        rs_command command;
        problem why;
        cr_assert(typed_command_line(line, &command, &why), "%s", why.text);
        cr_expect(command.type == COMMANDS[i].type && command.value == COMMANDS[i].value &&
                      command.all_rooms == COMMANDS[i].all_rooms,
                  "%s", COMMANDS[i].line);
        cr_expect_str_eq(command.text ? command.text : "",
                         COMMANDS[i].text ? COMMANDS[i].text : "");
        cr_expect_str_eq(typed_command_format(command.type, command.value, command.text).text,
                         COMMANDS[i].written);
    }
}

Test(typed, a_bad_command_is_refused_with_its_cause)
{
    static const char *const BAD[][2] = {
        {"bus", "unknown command 'bus'"}, {"--all-rooms", "unknown command"},
        {"add", "needs a duration"},      {"add soon", "bad duration 'soon'"},
        {"set -1m", "negative"},          {"pause 0", "at least 1ms"},
        {"reset not", "no argument"},     {"goto", "a round, a phase or both"},
        {"goto 0", "no round 0"},         {"rounds +1", "the number in all"},
        {"rounds", "the number in all"},  {"message \xff", "not UTF-8"},
    };
    for (size_t i = 0; i < COUNT(BAD); i++) {
        char line[64];
        snprintf(line, sizeof line, "%s", BAD[i][0]);
        problem why = {"accepted"};
        cr_expect_not(typed_command_line(line, &(rs_command){0}, &why));
        cr_expect(strstr(why.text, BAD[i][1]), "%s: %s", BAD[i][0], why.text);
    }
}

Test(typed, a_pasted_link_gives_its_server_and_room)
{
    static const char *const GOOD[][3] = {
        {"192.0.2.20", "192.0.2.20", ""},
        {":7341", ":7341", ""},
        {"http://192.0.2.20:7340/", "192.0.2.20:7340", ""},
        {" UDP://Timer.example\u00a0", "timer.example", ""},
        {"１９２．０．２．２０：７３４０", "192.0.2.20:7340", ""},
        {"timer.example/play?name=Ada&room=Hall+%D0%91", "timer.example", "Hall Б"},
        {"http://timer.example/desk?room=a#b&room=c", "timer.example", "a"},
        {"http://timer.example/desk#a?room=c", "timer.example", ""},
    };
    for (size_t i = 0; i < COUNT(GOOD); i++) {
        typed_address address;
        problem why;
        cr_assert(typed_address_parse(GOOD[i][0], &address, &why), "%s", why.text);
        cr_expect_str_eq(address.server, GOOD[i][1]);
        cr_expect_str_eq(address.room, GOOD[i][2]);
    }
}

Test(typed, an_ipv6_address_is_told_that_enet_has_none)
{
    static const char *const BAD[] = {"[::1]:7340", "::", "fe80::1%eth0", "2001:db8:0:0:0:0:0:1",
                                      "http://[2001:db8::1]/desk#secret"};
    for (size_t i = 0; i < COUNT(BAD); i++) {
        problem why = {"accepted"};
        cr_expect_not(typed_address_parse(BAD[i], &(typed_address){0}, &why));
        cr_expect(strstr(why.text, "ENet has no IPv6") && !strstr(why.text, "secret"), "%s",
                  why.text);
    }
}
