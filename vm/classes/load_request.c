/* One list for all threads: it is only as long as the loads that are under way. */
#include "vm/classes/load_request.h"

static struct load_request *newest MACHINE_STATE;

void load_request_begin(struct load_request *request)
{
    request->thread = current_thread;
    request->older = newest;
    newest = request;
}

void load_request_end(struct load_request *request)
{
    struct load_request **link = &newest;
    while (*link != request)
        link = &(*link)->older;
    *link = request->older;
}

bool load_request_is_defining(const struct loader *loader, const struct symbol *name)
{
    for (const struct load_request *each = newest; each; each = each->older)
        if (each->thread == current_thread && each->name == name && each->defining == loader)
            return true;
    return false;
}

struct class_cause load_request_cause(const struct symbol *name)
{
    const struct load_request *first = NULL;
    for (const struct load_request *each = newest; each; each = each->older)
        if (each->thread == current_thread && each->name == name && !each->defining)
            first = each;
    return first ? first->cause : class_cause_here();
}
