/* Signals that the world reported, on their way to the handlers that Java installed. */
#pragma once

/* Queues a signal for the dispatcher. Never collects and switches no thread. */
void signals_deliver(int number);

/* The body of the Signal Dispatcher thread. */
void signals_dispatch(void);
