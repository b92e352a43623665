/* java.lang.invoke.MemberName, by which the library names a method or a field to the VM. */
#pragma once

#include "vm/classes/class.h"

/* Makes it stand for a method as reflection would call it. Never collects. */
void member_name_set_method(jref member, struct method *method);
