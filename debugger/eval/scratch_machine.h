/* Running Java beside a recorded run: on a copy of the machine, in the simulated world, with the other threads still.
 *
 * A process has room for one machine, so the copy takes the place of the original, which waits in a checkpoint. Return
 * to the original before travelling. */
#pragma once

#include "replay/log/replayer.h"
#include "vm/inspect/values.h"
#include "vm/world/world.h"

/* `classes` is from jdk_world.h, or NULL. What a copy prints goes to standard output and standard error. */
void scratch_machine_begin(struct replayer *replayer, struct world *classes);

/* From now on a search of the class path finds nothing, where it would be refused. IDEs look for helper classes that
 * they then define. */
void scratch_machine_empty_class_path(void);

/* Has a thread of the copy run `task` on top of its frames; the copy is made if there is none. The task may call Java,
 * and ends with no exception pending. False if it could not run or did not finish: the copy is then gone. */
bool scratch_machine_run(uint32_t thread, void (*task)(void *context), void *context, struct problem *problem);

/* Keeps an object of the copy from being collected, and returns its id. In the original it only does the latter. */
uint32_t scratch_machine_keep(jref object);

/* Put the one or the other in place; the copy keeps its state meanwhile. The second is false if there is no copy. */
void scratch_machine_show_original(void);
bool scratch_machine_show_copy(void);
/* The copy that is in place has been written to from outside a task. */
void scratch_machine_note_change(void);
/* The first puts the copy away, so that the next task gets a fresh one; it is false if there was none. The second
 * throws that fresh one away, and has the older one count again. */
bool scratch_machine_put_away(void);
void scratch_machine_take_back(void);
/* Returns to the original, and throws the copy away. */
void scratch_machine_discard(void);

/* Differs from copy to copy for an object that only the copy in place has; 0 for any other. */
uint32_t scratch_machine_generation_of(uint32_t id);
uint32_t scratch_machine_generation(void);
