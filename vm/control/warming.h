/* Doing ahead of time what a method's first call would, so that a snapshot has it done. Java cannot tell. */
#pragma once

struct method;

/* Sets the method's translation, entry and tick_length. Runs no Java and collects only when it fails: false with an
 * exception pending. */
bool translate(struct method *method);
