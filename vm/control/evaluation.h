/* Running Java on the host's behalf, as the debugger does for an expression.
 *
 * All of this changes the run, so it is for a copy of the machine that will be thrown away. Divert a thread, and call
 * the rest from there. What makes an object, loads or calls may collect, and fails with an exception pending. */
#pragma once

#include "vm/inspect/heap.h"
#include "vm/inspect/loaders.h"

/* From the host, in a machine that will be thrown away: makes `thread` the current one, and has it go on in `start`, on
 * top of its frames. */
void context_divert(struct thread *thread, void (*start)(void));
/* As Thread.suspend and resume. */
void scheduling_suspend(struct thread *thread, bool suspended);
/* Makes a blocked thread runnable. Switches no thread, so a collector may call it. */
void scheduling_wake(struct thread *thread, enum wake_cause cause);
/* Returns the pending exception, which is then no longer pending. */
jref exception_take(void);
/* Adds a module's own table of roots for good. */
void roots_add_source(void (*source)(root_visitor visit, void *context));

/* The loader behind a ClassLoader object, the boot loader for null. Never collects. */
struct loader *loader_of(jref class_loader);
/* Resolves an internal name or an array descriptor through `loader`; throws NoClassDefFoundError if it is absent. */
struct class *loader_load(struct loader *loader, const struct symbol *name);
/* As loader_load, but passes on a ClassNotFoundException, and returns NULL with nothing pending if the loader gave no
 * class and threw nothing. */
struct class *loader_try_load(struct loader *loader, const struct symbol *name);
/* The class of the field or return type that starts at `type`, primitives included. */
struct class *loader_load_type(struct loader *loader, const char *type);

/* A boot class by internal name, loaded but not initialised. The first use may collect, and yields NULL if it threw. */
#define KNOWN_CLASS(name)                                                                        \
    ({                                                                                           \
        static struct class *class_once MACHINE_STATE;                                           \
        class_once ? class_once : (class_once = loader_load(loader_boot(), symbol_of("" name))); \
    })

/* Links and initialises; also true for the thread that is in the middle of doing so. */
bool class_initialise(struct class *class);

/* object_new runs no constructor and no initialiser. */
jref object_new(struct class *class);
jref array_new(struct class *array_class, int32_t length);
/* Wraps a primitive in a new Integer, Long and so on. May collect. */
jref object_box(char type, union value value);
/* A field or element of any type, given by its descriptor letter. */
void object_write(jref object, size_t offset, char type, union value value);
/* From standard or modified UTF-8; null for NULL. */
jref string_new(const char *text);
/* For String.intern: the table does not keep the string alive. */
jref string_intern(jref string);

/* What a virtual or interface call of any instance method reaches. Collects only when it throws. */
struct method *select_method(struct class *receiver, struct method *resolved);
/* Throws what calling a method with ACC_ABSTRACT must: AbstractMethodError or, for a vtable entry that stands for
 * conflicting defaults, IncompatibleClassChangeError. */
void throw_abstract_method(struct class *receiver, struct method *selected);
/* Runs exactly this method, whose class must be initialised already. `args` is laid out like its first locals, and is
 * copied before anything can collect. */
union value call_method(struct method *method, const union value *args);
