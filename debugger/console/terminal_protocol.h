/* What the console and its terminal say to each other.
 *
 * The console is confined with the replay, so it can neither edit a line nor open a source file. Another process does
 * both for it. That one prints the source itself, so no file's content reaches the replay.
 * It also looks into the other recordings of a group. */
#pragma once

#include "base/bytes.h"

enum dialogue_kind {
    DIALOGUE_PROMPT,      /* the console wants a command */
    DIALOGUE_LINE,        /* here is one */
    DIALOGUE_COMPLETE,    /* here is the beginning of one */
    DIALOGUE_COMPLETIONS, /* what its last word could be, one a line */
    DIALOGUE_SOURCE,      /* "FIRST LAST MARKED package/File.java": print these lines */
    DIALOGUE_SHOWN,       /* the last that was printed, or 0 */
    DIALOGUE_SENDER,      /* "TICK THREAD": who sent what was received last? */
    DIALOGUE_RECEIVER,    /* the same for what was sent last */
    DIALOGUE_OTHER_END,   /* why that is not known; or nothing, and then the console ends, to start anew there */
};

/* Both are false if the other side has gone. `text` gets a zero byte at its end. */
bool dialogue_send(int channel, enum dialogue_kind kind, const char *text);
bool dialogue_receive(int channel, enum dialogue_kind *kind, struct buffer *text);

/* The characters that end the word that is completed. */
#define DIALOGUE_WORD_BREAKS " \t()[]+*/%!&|^~<>=,?"
