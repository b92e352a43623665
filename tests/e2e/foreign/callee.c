/* The foreign functions of Calls.java and Memory.java. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/random.h>
#include <unistd.h>

struct integers {
    int64_t first, second;
};

struct vectors {
    double first;
    float second, third;
};

struct mixed {
    double first;
    int32_t second;
};

struct large {
    int64_t words[5];
};

struct link {
    struct link *next;
    int64_t *value;
};

/* Each calls back with its argument changed, and changes the result. */
#define RELAY(type, member)                                                          \
    struct type relay_##type(struct type (*back)(struct type), struct type argument) \
    {                                                                                \
        argument.member += 1;                                                        \
        struct type result = back(argument);                                         \
        result.member *= 2;                                                          \
        return result;                                                               \
    }
RELAY(integers, second)
RELAY(vectors, third)
RELAY(mixed, second)
RELAY(large, words[4])

/* More of each kind than there are registers for. */
typedef double many(int8_t, float, int16_t, double, uint16_t, float, int32_t, double, int64_t, float, _Bool, double,
                    int8_t, float, int64_t, double, int32_t, float, int16_t, double);

double relay_many(many *back)
{
    return back(-1, 2.5F, -3, 4.5, 65535, 6.5F, -7, 8.5, INT64_MIN, 10.5F, 1, 12.5, -13, 14.5F, 15, 16.5, -17, 18.5F,
                -19, 20.5);
}

void fill_chain(struct link *link)
{
    for (; link; link = link->next)
        getrandom(link->value, sizeof *link->value, 0);
}

static int64_t **kept;

void keep(int64_t **place)
{
    kept = place;
}

void fill_kept(void)
{
    getrandom(*kept, sizeof **kept, 0);
}

static void *answer_rounds(void *place)
{
    atomic_int *turn = place;
    for (int round = 1; round < 40; round += 2) {
        while (*turn != round)
            usleep(50);
        *turn = round + 1;
    }
    return NULL;
}

static void start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, argument);
    pthread_detach(thread);
}

void answer_later(void *turn)
{
    start(answer_rounds, turn);
}

void call_from_own_thread(void *(*back)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, back, NULL);
    pthread_join(thread, NULL);
}
