/* A message is its kind, its length and its text. */
#include "debugger/console/terminal_protocol.h"

#include <string.h>

enum { LONGEST_TEXT = 1 << 24 };

bool dialogue_send(int channel, enum dialogue_kind kind, const char *text)
{
    uint32_t header[] = {kind, (uint32_t)strnlen(text, LONGEST_TEXT)};
    return descriptor_write_all(channel, header, sizeof header) && descriptor_write_all(channel, text, header[1]);
}

bool dialogue_receive(int channel, enum dialogue_kind *kind, struct buffer *text)
{
    uint32_t header[2];
    if (!descriptor_read_all(channel, header, sizeof header) || header[1] > LONGEST_TEXT)
        return false;
    *kind = header[0];
    text->length = 0;
    buffer_extend(text, header[1] + 1)[header[1]] = 0;
    return descriptor_read_all(channel, text->data, header[1]);
}
