/* The steps from which each JDK's table makes up its boot. Each may run Java, and leave an exception pending. */
#pragma once

enum { BOOT_FAILED_STATUS = 1 };

/* String's initialiser leaves that to the VM. */
void boot_allow_compact_strings(void);
void boot_make_thread_groups(void);
void boot_make_main_thread(void);
/* Tells Unsafe the sizes of addresses and pages. */
void boot_describe_memory(void);
/* Properties and the standard streams. */
void boot_start_system(void);
/* Those that the VM throws when it can no longer load or allocate. */
void boot_prepare_exceptions(void);
/* Ends the run if the module system cannot start; the library has then said why. */
void boot_start_modules(void);
