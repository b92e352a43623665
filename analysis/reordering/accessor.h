/* On whose behalf the current thread makes an access.
 *
 * Much of the class library races on purpose, and counts on more than the memory model says. Such code is trusted: its
 * reads are never stale, and its accesses order like acquire and release. The rest, such as ArrayList, is judged as the
 * code that called it. So are the atomic classes, which only pass an access on. */
#pragma once

#include "analysis/reordering/memory_model.h"

struct accessor {
    bool is_trusted;
    struct code_place place, caller; /* as in struct store_note; only if it is not trusted */
};

/* `is_subject` says which of the program's classes are not trusted. */
struct accessor accessor_find(const struct access *access, bool (*is_subject)(const struct class *class));

/* Whether its fields or elements belong to the linking of handles. Those caches are filled by whichever thread comes
 * first, and would order just the accesses that go through them. */
bool accessor_is_linkage(const struct class *class);
/* Whether the method's calls may be such linking, which also goes through maps and locks. */
bool accessor_links(const struct method *method);

/* Further out: it has called a class loader or the program since. */
enum linking { LINKING_NOT, LINKING_ITSELF, LINKING_FURTHER_OUT };
/* Of the current thread. Walks its stack. */
enum linking accessor_linking(void);
