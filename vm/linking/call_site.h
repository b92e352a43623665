/* Links invokedynamic and signature-polymorphic calls, and finds the targets of method handles. */
#pragma once

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/classes.h"
#include "vm/objects/object.h"

/* These may run Java, and return NULL with an exception pending. */
const struct linked_call *call_site_link_dynamic(struct class *caller, uint16_t index, const uint8_t *site);
const struct linked_call *call_site_link_polymorphic(struct class *caller, uint16_t index, struct method *declaration);

/* The made-up method behind invokeBasic or a linkTo method for a descriptor; NULL for any other declaration. */
struct method *call_site_primitive(const struct method *declaration, const struct symbol *descriptor);

/* The fields that the VM injects into a MemberName: its method, and its vtable index, field offset or -1. */
#define MEMBER_TARGET(member) OBJECT_FIELD(uint32_t, member, LIBRARY_FIELD(member_target))
#define MEMBER_INDEX(member) OBJECT_FIELD(int32_t, member, LIBRARY_FIELD(member_index))

static inline struct method *call_site_member_method(jref member)
{
    return wide_pointer(MEMBER_TARGET(member));
}

/* What invokeBasic calls. The library swaps a handle's form at any time, so it is read each time. */
static inline struct method *call_site_handle_entry(jref handle)
{
    jref form = object_ref(handle, LIBRARY_FIELD(handle_form));
    return call_site_member_method(object_ref(form, LIBRARY_FIELD(form_entry)));
}

/* What linkToVirtual and linkToInterface call. Collects only when it throws. */
struct method *call_site_select(jref member, struct class *receiver);

/* What a primitive calls, given its frame; NULL if that takes more than a look, or throws. Never collects. */
struct method *call_site_known_target(const struct method *primitive, const union value *frame);

/* The signature-polymorphic method of this name, or NULL. */
struct method *call_site_find_polymorphic(const struct class *named, const struct symbol *name);
/* As call_site_primitive, given the number of argument slots. */
struct method *call_site_primitive_of(const struct method *declaration, uint32_t slots);

/* In MemberName.flags. */
enum { MEMBER_IS_FIELD = 0x40000 };

struct archive;
/* What a MemberName was resolved to. */
void call_site_transfer_member(struct archive *archive, jref member);
