/* Puts questions to the machine's binding of native methods, for test_natives.py.
 *
 * With --definitions it prints the signature of every NATIVE. Given a JDK's version it reads lines of "LOADER CLASS
 * NAME DESCRIPTOR", and prints the signatures of those methods for which the machine has no function. */
#include "vm/classes/loader.h"
#include "vm/classlib/versions.h"
#include "vm/natives/native.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const struct native_entry natives_start[] __asm__("__start_native_table");
extern const struct native_entry natives_end[] __asm__("__stop_native_table");

static void print_unbound(uint16_t version)
{
    library_select(version);
    char kind[16], holder[1024], name[1024], descriptor[4096];
    while (scanf("%15s %1023s %1023s %4095s", kind, holder, name, descriptor) == 4) {
        struct loader loader = {.kind = strcmp(kind, "boot") == 0       ? LOADER_BOOT
                                        : strcmp(kind, "platform") == 0 ? LOADER_PLATFORM
                                                                        : LOADER_APPLICATION};
        struct class class = {.name = symbol_of(holder), .loader = &loader};
        struct method method = {.holder = &class, .name = symbol_of(name), .descriptor = symbol_of(descriptor)};
        if (!native_find_built_in(&method))
            printf("%s.%s%s\n", holder, name, descriptor);
    }
}

int main(int count, char **words)
{
    if (arena_reserve_all() || !revision_select(MACHINE_REVISION))
        return 1;
    if (count > 1 && strcmp(words[1], "--definitions") == 0)
        for (const struct native_entry *entry = natives_start; entry < natives_end; entry++)
            puts(entry->signature);
    else if (count > 1)
        print_unbound((uint16_t)strtoul(words[1], NULL, 10));
    return 0;
}
