/* Letting tools look at a live machine. That happens on its own thread, in a poll, where it could also collect. */
#pragma once

struct live_visitor {
    /* After live_ring. It may read the machine, and must not change it. */
    void (*visit)(void);
    /* For the operation dump_heap. Returns 0 or an errno. */
    int (*dump_heap)(const char *path);
};

void live_admit(struct live_visitor admitted);

/* Both are for any thread. The collection is a wake, and so it is recorded. */
void live_ring(void);
void live_ask_for_collection(void);
