/* Green threads on x86-64. A thread's two stacks are one block: the C stack grows down from where the Java stack grows
 * up, so that an idle thread touches few pages. */
#include "vm/threads/context.h"

#include "vm/arena/failure.h"
#include "vm/bindings.h"
#include "vm/interp/frame.h"

#ifdef UNDER_ASAN
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
enum { C_BYTES_A_CALL = 16384 };
#else
enum { C_BYTES_A_CALL = 4096 };
#endif

enum {
    C_RESERVE_BYTES = 512 * 1024,              /* for the three interfaces' callbacks and the libraries that they use */
    JAVA_RESERVE_SLOTS = 2 * FRAME_MOST_SLOTS, /* the limit is tested against a frame's start, not its end */
    SAVED_REGISTERS = 6,
};

static struct pool stack_pool MACHINE_STATE = POOL_OVER(ARENA_STACKS_START, ARENA_STACKS_SIZE);
static struct thread *ended MACHINE_STATE;

void context_swap(void **from, void *to);

__asm__(".pushsection .text\n"
        ".globl context_swap\n"
        ".type context_swap, @function\n"
        "context_swap:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov %rsi, %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".size context_swap, . - context_swap\n"
        ".popsection\n");

/* ASan must know which stack is in use, or it takes a call that does not return for a wild jump. */
static void announce_move(const struct thread *to)
{
#ifdef UNDER_ASAN
    __sanitizer_start_switch_fiber(NULL, to ? to->stacks : host_bindings.c_stack_bottom,
                                   to ? (size_t)((char *)to->stack_base - (char *)to->stacks)
                                      : host_bindings.c_stack_bytes);
#else
    (void)to;
#endif
}

void context_free(struct thread *thread)
{
#ifdef UNDER_ASAN
    __asan_unpoison_memory_region(thread->saved_c_stack,
                                  (size_t)((char *)thread->stack_base - (char *)thread->saved_c_stack));
#endif
    pool_free(&stack_pool, thread->stacks);
}

static void arrive(void)
{
#ifdef UNDER_ASAN
    const void *bottom;
    size_t bytes;
    __sanitizer_finish_switch_fiber(NULL, &bottom, &bytes);
    if (!arena_contains((uintptr_t)bottom, 1)) {
        host_bindings.c_stack_bottom = bottom;
        host_bindings.c_stack_bytes = bytes;
    }
#endif
    if (ended) {
        context_free(ended);
        meta_free(ended->locks.items);
        meta_free(ended);
        ended = NULL;
    }
}

static _Noreturn void begin(void)
{
    arrive();
    current_thread->has_begun = true;
    current_thread->start();
    machine_fail("internal error: a thread's start returned");
}

static void start_below(struct thread *thread, void *top, void (*start)(void))
{
    thread->start = start;
    /* As context_swap leaves a stack, and aligned as if `begin` had been called. */
    void (**return_address)(void) = (void (**)(void))((uintptr_t)top & ~(uintptr_t)15) - 2;
    *return_address = begin;
    thread->saved_c_stack = return_address - SAVED_REGISTERS;
}

void context_divert(struct thread *thread, void (*start)(void))
{
    current_thread->saved_roots = local_roots;
    local_roots = thread->saved_roots;
    current_thread = thread;
    start_below(thread, thread->saved_c_stack, start);
}

bool context_create(struct thread *thread, uint64_t java_stack_bytes, void (*start)(void))
{
    size_t slots = java_stack_bytes / sizeof(union value);
    size_t c_bytes = align_up(slots / CONTEXT_C_CALL_SLOTS * C_BYTES_A_CALL + C_RESERVE_BYTES, PAGE_BYTES);
    thread->stacks = pool_allocate(&stack_pool, c_bytes + (slots + JAVA_RESERVE_SLOTS) * sizeof(union value));
    if (!thread->stacks)
        return false;
    thread->stack_base = (union value *)((char *)thread->stacks + c_bytes);
    thread->stack_limit = thread->stack_base + slots;
    start_below(thread, thread->stack_base, start);
    return true;
}

void context_switch_to(struct thread *next)
{
    struct thread *previous = current_thread;
    previous->saved_roots = local_roots;
    local_roots = next->saved_roots;
    current_thread = next;
    ended = previous->state == THREAD_ENDED ? previous : NULL;
    announce_move(next);
    context_swap(&previous->saved_c_stack, next->saved_c_stack);
    arrive();
}

void context_mount(struct thread *thread)
{
    struct thread *carrier = current_thread;
    thread->carrier = carrier;
    carrier->mounted = thread;
    thread->stacks = carrier->stacks;
    thread->stack_base = frame_stack_top();
    thread->stack_limit = carrier->stack_limit;
    carrier->saved_roots = local_roots;
    local_roots = NULL;
    current_thread = thread;
}

void context_unmount(void)
{
    struct thread *thread = current_thread, *carrier = thread->carrier;
    thread->carrier = carrier->mounted = NULL;
    thread->stacks = NULL;
    thread->saved_roots = NULL;
    local_roots = carrier->saved_roots;
    current_thread = carrier;
}

void context_enter(void)
{
    announce_move(current_thread);
    context_swap(&host_bindings.c_stack, current_thread->saved_c_stack);
    arrive();
}

void context_pause(void)
{
    announce_move(NULL);
    context_swap(&current_thread->saved_c_stack, host_bindings.c_stack);
    arrive();
}

_Noreturn void context_leave(void)
{
    for (;;)
        context_pause();
}

bool context_is_inside(void)
{
    return (uintptr_t)__builtin_frame_address(0) - ARENA_STACKS_START < ARENA_STACKS_SIZE;
}

void context_check_c_stack(void)
{
    if (context_is_inside() &&
        (char *)__builtin_frame_address(0) - (char *)current_thread->stacks < C_RESERVE_BYTES / 2)
        machine_fail("internal error: a thread's C stack ran out before its Java stack");
}

__attribute__((noinline)) static void visit_c_stacks(void (*visit)(const void *start, const void *end))
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger) {
        const struct thread *user = thread->mounted ?: thread;
        if (thread->stacks && !thread->carrier)
            visit(user == current_thread ? __builtin_frame_address(0) : user->saved_c_stack, thread->stack_base);
    }
}

void context_visit_c_stacks(void (*visit)(const void *start, const void *end))
{
    __builtin_unwind_init();
    visit_c_stacks(visit);
    /* A tail call would take the registers off the stack again. */
    __asm__ volatile("" ::: "memory");
}
