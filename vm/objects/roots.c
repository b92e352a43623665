/* Gathers the roots of all the machine's parts. */
#include "vm/objects/roots.h"

#include "vm/classes/loader.h"
#include "vm/objects/string_table.h"
#include "vm/threads/thread.h"

typedef void (*root_source)(root_visitor visit, void *context);

struct local_root *local_roots MACHINE_STATE;

static VECTOR(jref *) globals MACHINE_STATE;
static VECTOR(root_source) sources MACHINE_STATE;

void roots_add_global(jref *slot)
{
    vector_push(&globals, slot);
}

void roots_transfer_global(struct archive *archive, jref *slot)
{
    archive_ref(archive, slot);
    if (archive_is_reading(archive) && *slot)
        roots_add_global(slot);
}

void roots_add_source(root_source source)
{
    vector_push(&sources, source);
}

void roots_visit_global(root_visitor visit, void *context)
{
    for (uint32_t i = 0; i < globals.count; i++)
        root_visit(globals.items[i], visit, context);
    for (uint32_t i = 0; i < sources.count; i++)
        sources.items[i](visit, context);
    string_visit_interned(visit, context);
}

void roots_visit(root_visitor visit, void *context)
{
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        thread_visit_roots(thread, visit, context);
    roots_visit_global(visit, context);
    loader_visit_roots(visit, context);
}
