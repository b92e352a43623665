/* A pool of threads that all run one task, and then sleep until the next. */
#include "replay/gc/gc_threads.h"

#include "vm/gc/services.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/param.h>

static struct {
    struct gc_workers workers;
    pthread_mutex_t lock;
    pthread_cond_t task_posted, task_done;
    void (*task)(uint32_t worker);
    uint32_t wanted, started, running; /* of the present task, the caller included */
    uint32_t ready;
} pool = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .task_posted = PTHREAD_COND_INITIALIZER, .task_done = PTHREAD_COND_INITIALIZER};

/* With the lock held. */
static void take_part(void)
{
    uint32_t worker = pool.started++;
    pool.running++;
    pthread_mutex_unlock(&pool.lock);
    pool.task(worker);
    pthread_mutex_lock(&pool.lock);
    /* One that returns has found nothing left, so a thread that has not woken yet need not be waited for. */
    pool.wanted = 0;
    if (--pool.running == 0)
        pthread_cond_signal(&pool.task_done);
}

static void *serve(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    pool.ready++;
    pthread_cond_signal(&pool.task_done);
    while (true)
        if (pool.started < pool.wanted)
            take_part();
        else
            pthread_cond_wait(&pool.task_posted, &pool.lock);
    return unused;
}

static void run(struct gc_workers *workers, uint32_t count, void (*task)(uint32_t worker))
{
    (void)workers;
    pthread_mutex_lock(&pool.lock);
    pool.task = task;
    pool.wanted = count;
    pool.started = 0;
    pthread_cond_broadcast(&pool.task_posted);
    take_part();
    while (pool.running)
        pthread_cond_wait(&pool.task_done, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

static void yield(void)
{
    sched_yield();
}

static uint32_t processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

bool gc_threads_start(uint32_t wanted)
{
    uint32_t count = 1;
    if (wanted == WORKER_FOR_EACH_PROCESSOR)
        wanted = MIN(processor_count(), (uint32_t)WORKER_LIMIT);
    if (wanted <= 1)
        return false;
    /* Signals are the main thread's to take. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t thread; count < wanted && pthread_create(&thread, NULL, serve, NULL) == 0;)
        count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    /* A thread that is still starting makes system calls that confinement would refuse. */
    pthread_mutex_lock(&pool.lock);
    while (pool.ready + 1 < count)
        pthread_cond_wait(&pool.task_done, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
    pool.workers = (struct gc_workers){.count = count, .run = run, .yield = yield};
    gc_services.workers = &pool.workers;
    return count > 1;
}
