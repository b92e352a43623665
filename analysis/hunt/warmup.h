/* Learns from a few trials what they all load, link and translate, so that it can be done once, before the snapshot. */
#pragma once

#include "vm/observer.h"

/* Each takes stock of the machine: at the start of the trials, and at the end of each. */
void warmup_note_start(void);
void warmup_note_end(void);

/* The option for vm/launch/prelink.h, as a launch has it. It lives until the next start. */
const char *warmup_option(void);

/* Translates the methods that trials ran. Java cannot tell. */
void warmup_translate(void);
