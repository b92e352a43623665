/* Reads it off the stack. */
#include "analysis/scheduler_work.h"

#include "analysis/origin.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/threads.h"

unsigned scheduler_work_roles(void)
{
    unsigned roles = 0;
    for (struct stack_walk walk = stack_walk(current_thread);
         stack_next(&walk) && !origin_is_program(walk.method->holder);)
        roles |= 1U << virtual_scheduler_role(walk.method);
    return roles & ~(1U << SCHEDULER_NONE);
}
