/* Objects, classes, members, locations and values on the wire.
 *
 * An object's id is its number from ids.h, and a class's is that of its mirror. The upper half is not zero for what
 * only the scratch machine has; to take such an id puts the copy in place. */
#pragma once

#include "debugger/eval/datum.h"
#include "debugger/jdwp/wire.h"

/* Each fails the exchange and returns null if the id names nothing of that kind. */
jref take_object(struct exchange *exchange);
jref take_object_or_null(struct exchange *exchange);
/* Of a boot class, by its internal name. */
jref take_instance(struct exchange *exchange, const char *class_name, enum jdwp_error error);
struct class *take_class(struct exchange *exchange);
struct method *take_method(struct exchange *exchange);
struct field *take_field(struct exchange *exchange);
/* One that is alive. */
const struct thread *take_thread(struct exchange *exchange);

/* With a tag, or of this type without one. */
struct datum take_value(struct exchange *exchange);
struct datum take_untagged(struct exchange *exchange, char type);

void put_object(struct buffer *out, jref object);
void put_tagged_object(struct buffer *out, jref object);
/* `type` is a descriptor's first letter. */
void put_value(struct buffer *out, char type, union value value);
void put_java_string(struct buffer *out, jref string);

void put_tagged_class(struct buffer *out, const struct class *class);
void put_signature(struct buffer *out, const struct class *class);
void put_status(struct buffer *out, const struct class *class);
/* `method` is NULL for no location. */
void put_location(struct buffer *out, const struct method *method, uint32_t offset);

/* Whether a debugger is to know of it: it is an array or has been prepared. */
bool is_visible_class(const struct class *class);
