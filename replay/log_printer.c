/* Prints the VM's logs, unbuffered so that they keep their place among the program's output. */
#include "replay/log_printer.h"

#include "store/bytes.h"

static void print(struct observer *observer, int descriptor, const char *text, size_t length)
{
    (void)observer;
    /* An observer cannot change a run, so a log that cannot be written is dropped. */
    descriptor_write_all(descriptor, text, length);
}

struct observer log_printer(struct observer *next)
{
    return (struct observer){.logged = print, .next = next};
}
