/* Classes, methods and loaders in the words of HotSpot's error messages. Nothing here collects.
 *
 * Each function appends to `text` and returns text_chars(text). */
#pragma once

#include "vm/arena/text.h"
#include "vm/classes/class.h"
#include "vm/inspect/classes.h"

/* int[] or java.lang.String, from the field type that starts at `type`. */
const char *describe_type(struct text *text, const char *type);
/* void Holder.name(int, long); without the holder if that is NULL. */
const char *describe_signature(struct text *text, struct class *holder, const struct symbol *name,
                               const struct symbol *descriptor);
const char *describe_method(struct text *text, const struct method *method);
/* 'app', or Loader @1b6d3586. */
const char *describe_loader(struct text *text, const struct loader *loader);
/* A is in module m of loader 'app'; `with_parent` names a custom loader's parent too. */
const char *describe_origin(struct text *text, struct class *class, bool with_parent);
/* A and B are in ..., or A is in ...; B is in .... */
const char *describe_origins(struct text *text, struct class *first, struct class *second);

/* "interface", "abstract class" or "class". */
const char *class_kind_word(const struct class *class);
