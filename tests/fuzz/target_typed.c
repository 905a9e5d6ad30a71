/* A line is refused, or it is a command that reads back the same once printed. As an address, it
 * is refused, or gives a server with nothing of a link left in it. */
#include "shared/cli/typed_address.h"
#include "shared/cli/typed_command.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static void try_command(char *line)
{
    problem why;
    rs_command command;
    rs_command again;
    if (typed_command_line(line, &command, &why) && command.type &&
        !(command.text && strstr(command.text, TYPED_ALL_ROOMS))) {
        command_text printed = typed_command_format(command.type, command.value, command.text);
        EXPECT(typed_command_line(printed.text, &again, &why));
        EXPECT(again.type == command.type && again.value == command.value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = strndup((const char *)bytes, length);
    EXPECT(text);
    typed_address address;
    if (typed_address_parse(text, &address, &(problem){""})) {
        EXPECT(!strpbrk(address.server, "/?#") && memchr(address.room, 0, sizeof address.room));
    }
    try_command(text);
    free(text);
    return 0;
}

void fuzz_make_seeds(void)
{
    static const char *const SEEDS[] = {"add -1m30",
                                        "goto 2 speech#2",
                                        "--all-rooms pause 1m",
                                        "rounds endless",
                                        "message hello",
                                        "[::1]:7340",
                                        "http://timer.example:7340/desk?room=a%20b#secret"};
    for (size_t i = 0; i < sizeof SEEDS / sizeof SEEDS[0]; i++) {
        fuzz_seed(SEEDS[i], strlen(SEEDS[i]));
    }
}
