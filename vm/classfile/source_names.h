/* Writes types as Java source spells them, for messages. */
#pragma once

#include "vm/arena/text.h"

/* By descriptor letter, V included; NULL for any other. */
const char *source_primitive_name(char letter);
/* An internal name, with dots for its slashes. */
void source_append_class(struct text *out, const char *name, size_t length);
/* The field or return type that starts at `type`: java.lang.String[]. */
void source_append_type(struct text *out, const char *type);
/* With commas between them, and no parentheses. */
void source_append_parameters(struct text *out, const char *method_descriptor);
