/* World operations about the host as a whole. Numbers 1 to 31.
 *
 * settle          the proposed result and output, unchanged
 * wall_clock      nanoseconds since 1970
 * steady_clock    nanoseconds of the monotonic clock
 * boot_class      inputs[0]: an internal class name. Output: its class file from the JDK's image; or -ENOENT
 * boot_package    inputs[0]: an internal package name. Output: the name of the image's module that has it; or -ENOENT
 * boot_appended   inputs[0]: an internal class name; inputs[1]: one directory or jar. Output: its class file; or
 * -ENOENT platform        output: name, value, name, value and so on, each ending in a zero byte: the system properties
 * that come from the host (os.*, user.*, the encodings), and format.* and display.* for the locale environment output:
 * NAME=value entries, each ending in a zero byte handle_signal   arguments: a signal's number; 0 for its default
 * action, 1 to ignore it, 2 to have poll report it. Result: the previous of those three. A signal that was ignored when
 * the process began stays ignored if it is HUP, INT or TERM raise_signal    arguments: a signal's number error_text
 * arguments: an errno. Output: its message
 */
#pragma once

#define HOST_OPERATIONS(X)             \
    X(settle, 1, WORLD_PROPOSED)       \
    X(wall_clock, 2, WORLD_PLAIN)      \
    X(steady_clock, 3, WORLD_PLAIN)    \
    X(boot_class, 4, WORLD_CONTENT)    \
    X(boot_package, 5, WORLD_PLAIN)    \
    X(boot_appended, 6, WORLD_CONTENT) \
    X(platform, 7, WORLD_PLAIN)        \
    X(environment, 8, WORLD_PLAIN)     \
    X(handle_signal, 9, WORLD_PLAIN)   \
    X(raise_signal, 10, WORLD_PLAIN)   \
    X(error_text, 11, WORLD_PLAIN)
