/* The stubs for monitors. Each takes its operand in RAX and the frame in RDX, changes only the scratch registers, and
 * leaves false in RAX's low byte if the interpreter must do it instead. */
#pragma once

/* As monitor_try_enter and monitor_exit. */
void locking_write_lock(void);
void locking_write_unlock(void);
/* As monitor_try_exit_frame, whose count is the operand. */
void locking_write_unlock_frame(void);
