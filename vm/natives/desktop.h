/* The natives of java.desktop, which draw and handle fonts, colours and JPEG. They are the JDK's own libraries, run as
 * any JNI library is. */
#pragma once

#include "vm/natives/native.h"

bool desktop_owns(const struct class *class);
/* As native_bind, for a method of such a class. */
native_function desktop_bind(struct method *method);
/* Until the program needs it, loading libawt.so is only pretended. */
bool desktop_needs_library(void);
/* Loads it truly. The module's other libraries need its symbols. False with an exception pending. */
bool desktop_load_library(void);
