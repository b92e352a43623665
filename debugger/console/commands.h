/* The console's commands, and what they share. */
#pragma once

#include "debugger/core/travel.h"
#include "debugger/eval/display.h"
#include "debugger/eval/evaluation.h"

/* function, name, short name, operands, help */
#define CONSOLE_COMMANDS(X)                                                                                   \
    X(break, "break", "b", "PLACE [if EXPR]", "stop at LINE, Class:LINE, File.java:LINE or Class.method")     \
    X(watch, "watch", "", "EXPR", "stop before each write of a field or element, or of any Class.field")      \
    X(catch, "catch", "", "[CLASS]", "stop where such an exception is thrown")                                \
    X(points, "breakpoints", "", "", "list all three kinds")                                                  \
    X(delete, "delete", "d", "[N]", "remove one of them, or all")                                             \
    X(continue, "continue", "c", "", "run until one of them stops it")                                        \
    X(step, "step", "s", "[N]", "to the next line, into calls, but not into the JDK")                         \
    X(next, "next", "n", "[N]", "to the next line of this method")                                            \
    X(finish, "finish", "", "[N]", "out of this method")                                                      \
    X(reverse_continue, "reverse-continue", "rc", "", "run backwards until one of them stops it")             \
    X(reverse_step, "reverse-step", "rs", "[N]", "back to the line before, into calls")                       \
    X(reverse_next, "reverse-next", "rn", "[N]", "back to the line before in this method")                    \
    X(reverse_finish, "reverse-finish", "rf", "[N]", "back to the call of this method")                       \
    X(goto, "goto", "", "WHEN", "to start, a tick, 50%, +90s, 14:03:20, gc:N, throw:CLASS[:N], oom or end")   \
    X(printed, "printed", "", "TEXT|N", "to where the first line with this text, or line N, was printed")     \
    X(last_write, "last-write", "lw", "[EXPR]", "back to the store that gave it its value; alone: once more") \
    X(history, "history", "", "EXPR", "every value that a field or element takes in the run")                 \
    X(allocated, "allocated", "", "EXPR", "back to where the object was made")                                \
    X(sender, "sender", "", "", "to where another recording of the group sent what was last received")        \
    X(receiver, "receiver", "", "", "to where one received what was last sent")                               \
    X(stale, "stale", "", "[N]", "list the reads that missed a store, or go to one of them")                  \
    X(undo, "undo", "", "", "to where the last move began")                                                   \
    X(when, "when", "", "", "the tick, the thread and the line")                                              \
    X(where, "where", "bt", "[N|all]", "the stack, its top N frames, or all stacks with their locks")         \
    X(threads, "threads", "", "", "list the threads")                                                         \
    X(thread, "thread", "", "N|NAME", "look at another thread")                                               \
    X(frame, "frame", "f", "N", "look at another frame")                                                      \
    X(up, "up", "", "[N]", "look at the caller")                                                              \
    X(down, "down", "", "[N]", "look at the callee")                                                          \
    X(list, "list", "l", "[LINE]", "the source around the line")                                              \
    X(locals, "locals", "", "", "the frame's variables")                                                      \
    X(print, "print", "p", "EXPR", "evaluate a Java expression; #N is an object, $exception what is thrown")  \
    X(checksum, "checksum", "", "", "hashes of all stacks and of the reachable heap")                         \
    X(help, "help", "h", "", "this list")                                                                     \
    X(quit, "quit", "q", "", "leave")

/* Each is false, with console.problem set, if it cannot do as it is told. `operands` has no space at either end. */
#define CONSOLE_DECLARATION(function, ...) bool console_##function(const char *operands);
CONSOLE_COMMANDS(CONSOLE_DECLARATION)
#undef CONSOLE_DECLARATION

struct console {
    struct replayer *replayer;
    struct chunk_source *source;
    int channel;
    FILE *out;
    struct problem problem;
    uint32_t thread, frame_index; /* that the user looks at */
    struct moment before_move;
    bool is_batch; /* the place is told as JSON, and so not in words */
};

extern struct console console;

#define REFUSE(...) problem_set(&console.problem, __VA_ARGS__)

/* console.c */
bool console_execute(char *line);
/* For an operand that is a number, or empty for `if_absent`. */
bool console_number(const char *operands, uint64_t if_absent, uint64_t *number);
/* Prints lines of the method's source file. Returns the last that it has, or 0 if it was not found. */
int console_show_source(const struct method *method, int first, int last, int marked);

/* completion.c: prints what the last word of this line could be. */
void console_complete(FILE *stream, const char *line);

/* inspection.c */
bool console_find_frame(struct frame *frame);
/* The innermost that is not the JDK's, or else the innermost, or else one without a method. Returns its index. */
uint32_t console_first_own_frame(const struct thread *thread, struct frame *found);
struct evaluation console_evaluation(bool may_call);
/* Looks at the thread that the machine is in, and at its innermost frame that is the user's; and says where that is. */
void console_arrive(void);
void console_arrive_in(const struct thread *thread);

/* execution.c */
bool console_go_to(const struct instant *instant);

/* breakpoints.c: the breakpoints of all kinds, and a line for each that has stopped the machine. */
struct moment_watcher *console_watchers(void);
/* Deletes them all, and numbers the next from 1. */
void console_forget_points(void);
void console_report_hits(void);
