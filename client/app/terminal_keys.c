#include "client/app/terminal_keys.h"

#include "shared/text/escape.h"
#include "shared/utf8.h"

#include <string.h>

#define PASTE_BEGINS "\x1b[200~"
#define PASTE_ENDS   "\x1b[201~"

static const struct {
    const char *bytes;
    key_code key;
} NAMED[] = {
    {"\n", KEY_ENTER},     {"\x7f", KEY_BACKSPACE}, {"\x1b[3~", KEY_DELETE}, {"\x1b[A", KEY_UP},
    {"\x1bOA", KEY_UP},    {"\x1b[C", KEY_RIGHT},   {"\x1bOC", KEY_RIGHT},   {"\x1b[D", KEY_LEFT},
    {"\x1bOD", KEY_LEFT},  {"\x1b[H", KEY_HOME},    {"\x1bOH", KEY_HOME},    {"\x1b[1~", KEY_HOME},
    {"\x1b[7~", KEY_HOME}, {"\x01", KEY_HOME},      {"\x1b[F", KEY_END},     {"\x1bOF", KEY_END},
    {"\x1b[4~", KEY_END},  {"\x1b[8~", KEY_END},    {"\x05", KEY_END},
};

static void forget_held(key_reader *self)
{
    memset(self->held, 0, sizeof self->held);
    self->held_length = 0;
}

/* A sequence that is not known is dropped whole, since its letters are not commands. */
static void deliver(key_reader *self)
{
    key_code key = 0;
    bool single = utf8_decode(self->held, UTF8_LONGEST, &key) == self->held_length;
    key = single ? key : 0;
    const char *text = text_is_control(key) ? NULL : self->held;
    for (size_t i = 0; i < sizeof NAMED / sizeof *NAMED; i++) {
        key = strcmp(self->held, NAMED[i].bytes) == 0 ? NAMED[i].key : key;
    }
    if (key != 0) {
        self->press(self->user, key, text);
    }
    self->pasting = strcmp(self->held, PASTE_BEGINS) == 0;
    forget_held(self);
}

static bool is_whole(const key_reader *self, char last)
{
    uint32_t codepoint = 0;
    if (self->held[0] != KEY_ESCAPE) {
        return utf8_decode(self->held, UTF8_LONGEST, &codepoint) > 0;
    }
    /* Linux's console sends a second bracket for its function keys. */
    return self->held_length > 2 && last >= '@' && last != '[';
}

static bool continues_held(const key_reader *self, char byte)
{
    if (self->held[0] != KEY_ESCAPE) {
        return ((unsigned char)byte & 0xc0) == 0x80 && self->held_length < UTF8_LONGEST;
    }
    return self->held_length == 1 ? byte == '[' || byte == 'O' : byte >= ' ' && byte <= '~';
}

static void feed_key(key_reader *self, char byte)
{
    if (self->held_length > 0 && !continues_held(self, byte)) {
        deliver(self);
    }
    if (self->held_length + 1 < sizeof self->held) {
        self->held[self->held_length++] = byte;
    }
    if (is_whole(self, byte)) {
        deliver(self);
    }
}

/* Here `held_length` counts how much of the closing sequence has come. */
static void feed_paste(key_reader *self, char byte)
{
    if (self->pasted_length + 1 < sizeof self->pasted) {
        self->pasted[self->pasted_length++] = byte;
    }
    self->held_length =
        byte == PASTE_ENDS[self->held_length] ? self->held_length + 1 : byte == KEY_ESCAPE;
    if (self->held_length == strlen(PASTE_ENDS)) {
        self->pasted[self->pasted_length - self->held_length] = '\0';
        self->paste(self->user, self->pasted);
        self->pasting = false;
        self->pasted_length = 0;
        forget_held(self);
    }
}

void key_reader_feed(key_reader *self, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] != '\0') {
            (self->pasting ? feed_paste : feed_key)(self, bytes[i]);
        }
    }
}

bool key_reader_holds_escape(const key_reader *self)
{
    return self->held[0] == KEY_ESCAPE;
}

void key_reader_flush(key_reader *self)
{
    if (key_reader_holds_escape(self)) {
        deliver(self);
    }
}
