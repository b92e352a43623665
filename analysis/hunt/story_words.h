/* The words of a story for what a thread does or waits for. Each function appends to a text. */
#pragma once

#include "vm/arena/text.h"
#include "vm/inspect/probes.h"

void story_describe_lock(struct text *text, jref lock);
/* As in "waits to lock a Bank, held by "alice"". False if no thread is known to be in the way. */
bool story_describe_obstacle(struct text *text, const struct thread *thread);

/* Also for an access by Unsafe. NULL for an element. */
const struct field *story_field_of(const struct access *access);
void story_describe_location(struct text *text, const struct access *access);
void story_describe_access(struct text *text, const struct access *access);
/* What it is about to read or write, where that is short. */
void story_describe_value(struct text *text, const struct access *access);
/* As in " before it reads Account.balance". */
void story_describe_intent(struct text *text, const struct probe_point *point);
