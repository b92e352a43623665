/* reprise's own options: every flag of every command, stated once, and the parser of a command line. */
#pragma once

#include "vm/launch/spelling.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* identifier, spelling, what its value is called or NULL if it takes none, help */
#define FLAGS(X)                                                                                                 \
    X(name, "--name", "NAME", "what to call the recording; %p stands for the process id")                        \
    X(or_similar, "--or-similar", NULL, "if the name is taken, add the start of the id to it")                   \
    X(seed, "--seed", "N", "decides thread switches and identity hashes (default: drawn at random)")             \
    X(boot_seed, "--boot-seed", "N", "decides the order of Set.of and identity hashes during boot (default: 0)") \
    X(gc, "--gc", "NAME", "the collector")                                                                       \
    X(heap, "--heap", "SIZE", "the size of the heap, as -Xms and -Xmx together")                                 \
    X(policy, "--policy", "FILE", "a shared object that sizes the heap and ages objects; see docs/gc.md")        \
    X(group, "--group", "NAME", "a label for recordings that belong together")                                   \
    X(max_size, "--max-size", "SIZE", "stop recording once it has added this much to the store, such as 500m")   \
    X(keep, "--keep", "AMOUNT", "keep only the end of the run: at least 10min, say, or 500MB")                   \
    X(cut_from, "--from", "WHEN", "leave out what came before this instant")                                     \
    X(with_checkpoints, "--checkpoints", NULL, "add checkpoints, which make any instant quick to reach")         \
    X(why, "--why", "CLASS", "the whole life of this class, with the stacks that led there")                     \
    X(contents, "--contents", NULL, "also list the variables and the files that the recording holds")            \
    X(kind, "--kind", "KIND", "only events of this kind")                                                        \
    X(from, "--from", "TICK", "only events from this tick on")                                                   \
    X(to, "--to", "TICK", "only events up to this tick")                                                         \
    X(save_snapshot, "--save-snapshot", "FILE", "save the machine as it is --at that instant, and go on")        \
    X(from_snapshot, "--from-snapshot", "FILE", "start from a snapshot that this build saved")                   \
    X(at, "--at", "WHEN", "a tick, 50%, +90s, 14:03:20, gc:N, throw:CLASS[:N], oom or end (the default)")        \
    X(trials, "--trials", "N", "stop after this many trials")                                                    \
    X(hunt_time, "--time", "SECONDS", "stop searching after this long (default: 60, unless --trials is given)")  \
    X(hunt_jobs, "--jobs", "N", "processes at once (default: one a processor), or Slurm's tasks (default: 8)")   \
    X(hunt_seed, "--seed", "N", "decides which trials are run (default: drawn at random)")                       \
    X(fail_on, "--fail-on", "REGEX", "a line of output that matches is a failure")                               \
    X(fail_on_throw, "--fail-on-throw", "CLASS", "throwing this is a failure, even if it is caught")             \
    X(fail_on_race, "--fail-on-race", NULL, "a data race in the program's own code is a failure")                \
    X(max_ticks, "--max-ticks", "N", "a trial that runs longer hangs (default: 100 times the plain run)")        \
    X(without, "--without", "A,B", "what not to vary, such as spurious,timeouts; see docs/hunt-reference.md")    \
    X(short_timeout, "--short-timeout", "MILLIS", "shorter ones may overtake (default: 100; sleeps: 1000)")      \
    X(passing, "--passing", "NAME", "also record a run that passes, under this name, for diff")                  \
    X(junit, "--junit", "CLASS[#METHOD]", "run this JUnit or TestNG test for a main class; may be repeated")     \
    X(model, "--from", "REC", "take the class path, the flags and the directory from this recording")            \
    X(jcstress, "--jcstress", "CLASS", "count the outcomes of the jcstress tests in it; may be repeated")        \
    X(start_at, "--start-at", "PLACE", "start most trials at CLASS.METHOD or CLASS:LINE")                        \
    X(rerun, "--rerun", "REC", "follow this find's schedule with the classes as they are now")                   \
    X(suite, "--suite", "DIR|JAR", "hunt all the tests in it, or in a class; may be repeated")                   \
    X(system, "--system", "FILE", "hunt the JVMs that it describes together; see docs/systems.md")               \
    X(faults, "--faults", "A,B", "the faults to inflict, such as reset,io-error")                                \
    X(build, "--build", NULL, "the operands are a command of Maven or Gradle: hunt its tests")                   \
    X(include, "--include", "PATTERN", "only these tests of a suite, as in '*Pool*#close*'; may be repeated")    \
    X(exclude, "--exclude", "PATTERN", "not these tests; may be repeated")                                       \
    X(tags, "--tags", "EXPR", "only tests with these tags, categories or groups, as in '!slow'")                 \
    X(known, "--known", "FILE", "patterns of the tests whose failure leaves the status 0")                       \
    X(junit_xml, "--junit-xml", "FILE", "also write a suite's result as CI servers read it")                     \
    X(benign, "--benign", NULL, "also show the races that the class library has on purpose")                     \
    X(debug_at, "--at", "WHEN", "where to open (default: the start; in the console, a failed run's failure)")    \
    X(dap, "--dap", NULL, "speak the Debug Adapter Protocol on standard input and output")                       \
    X(jdwp, "--jdwp", "PORT", "serve a Java debugger on this port of 127.0.0.1; 0 is any free one")              \
    X(source, "--source", "DIR:DIR", "where source files are (default: in or below the working directory)")      \
    X(checkpoints, "--checkpoints", "SIZE", "the memory for checkpoints (default: a quarter, and at most 4g)")   \
    X(log, "--log", "PLACE=EXPR", "print the expression whenever Class:LINE is reached; may be repeated")        \
    X(trace, "--trace", "METHOD", "print each call of Class.method and its result; may be repeated")             \
    X(trial_heap, "--try-heap", "SIZE", "the largest heap to try (default: 8 times -Xmx); 0 tries none")         \
    X(trial_ticks, "--try-ticks", "N", "how far to run past the failure (default: see docs/memory.md)")          \
    X(own, "--own", "PREFIX,...", "the packages or classes that are yours (default: see docs/memory.md)")        \
    X(summary, "--summary", NULL, "the spaces and how full they are (the default)")                              \
    X(histo, "--histo", NULL, "live objects by class")                                                           \
    X(garbage, "--all", NULL, "with --histo: count garbage too")                                                 \
    X(dominators, "--dominators", NULL, "the objects that retain most, as a tree")                               \
    X(object, "--object", "OBJECT", "its fields and referrers; with --dominators, where to start")               \
    X(root_path, "--path", "OBJECT", "a shortest path from a root to an id, Class.staticField or Class")         \
    X(query, "--query", "TEXT", "OQL, as in: select s from java.lang.String s where s.value.length > 99")        \
    X(waste, "--waste", NULL, "duplicate strings, and collections that are empty or far too large")              \
    X(earlier_dump, "--diff", "FILE", "for a dump: rank by growth since this earlier dump")                      \
    X(since, "--diff", "WHEN", "how the live objects have changed since that instant, or an earlier dump")       \
    X(dump, "--dump", "FILE", "write the heap as HPROF; gzipped if the name ends in .gz")                        \
    X(top, "--top", "N", "show at most N rows")                                                                  \
    X(depth, "--depth", "N", "how many levels of the tree, or frames of each stack")                             \
    X(collapsed, "--collapsed", NULL, "print collapsed stacks with their bytes or ticks, for flame graphs")      \
    X(ticks, "--ticks", NULL, "count the bytecodes that each stack ran, instead of allocations")                 \
    X(lifetimes, "--lifetimes", "FILE", "also write every object's birth and death as CSV")                      \
    X(precision, "--precision", "SIZE", "with --lifetimes: look for dead objects every so many bytes")           \
    X(stat_gc, "-gc", NULL, "sizes and use of the spaces in kB, and collections")                                \
    X(stat_gcutil, "-gcutil", NULL, "the same in percent")                                                       \
    X(stat_gccause, "-gccause", NULL, "as -gcutil, with the cause of the last collection")                       \
    X(stat_class, "-class", NULL, "classes loaded and unloaded")                                                 \
    X(stat_compiler, "-compiler", NULL, "methods compiled by the replay")                                        \
    X(push, "--push", "ENDPOINT", "send the recording to this server while it is made")                          \
    X(sweep_name, "--name", "NAME", "what to call the sweep")                                                    \
    X(collectors, "--gc", "A,B", "the collectors, or all (default: all but epsilon)")                            \
    X(heaps, "--heap", "32m,1.5x", "sizes, or multiples of the smallest heap (default: 1.25x to 6x)")            \
    X(set, "--set", "FLAG=A,B", "the values of a GC flag; may be repeated")                                      \
    X(policies, "--policy", "FILE,FILE", "the policies; none is the collector's own")                            \
    X(repeat, "--repeat", "N", "run each configuration N times, for confidence intervals")                       \
    X(cell_timeout, "--timeout", "SECONDS", "end a replay that takes longer (default: 3600)")                    \
    X(retry, "--retry", NULL, "run the cells that crashed or timed out again")                                   \
    X(goal, "--goal", "GOAL", "throughput, pause, latency or footprint; bounds: 'footprint,pause<50ms'")         \
    X(window, "--window", "WHEN[..WHEN]", "count only from this instant on, such as 30%, or between two")        \
    X(rounds, "--rounds", "N", "measure the best few again at most N times (default: 6)")                        \
    X(search, "--search", "N", "try at most N configurations a recording, and not all")                          \
    X(confirm, "--confirm", NULL, "run the program on HotSpot with the best few; it has its real effects")       \
    X(costs, "--costs", "FILE", "the cost model's prices, as --fit writes them")                                 \
    X(fit, "--fit", "FILE", "fit the cost model to the measured times, and write its prices")                    \
    X(sweep_jobs, "--jobs", "N", "processes at once (default: one a processor), or Slurm's tasks")               \
    X(slurm, "--slurm", NULL, "run as a Slurm job array")                                                        \
    X(sbatch, "--sbatch", "ARG", "pass one argument on to sbatch; may be repeated")                              \
    X(sweep_listen, "--listen", "ENDPOINT", "where Slurm's tasks reach this process (default: any free port)")   \
    X(server, "--server", "ENDPOINT", "the server that keeps the sweep and its results")                         \
    X(detach, "--detach", NULL, "submit the sweep, and do not wait for it")                                      \
    X(plots, "--plots", "DIR", "write SVG plots into this directory")                                            \
    X(csv, "--csv", NULL, "print CSV")                                                                           \
    X(part, "--part", "I/N", "the part to run, from 0 to N-1 (default: all)")                                    \
    X(searches, "--searches", NULL, "only find the recordings' smallest heaps")                                  \
    X(work_hunt, "--hunt", NULL, "the id is that of a hunt")                                                     \
    X(ship, "--ship", "PATH", "with --slurm, send this file or directory to the nodes too; may be repeated")     \
    X(work_jobs, "--jobs", "N", "processes at once (default: 1)")                                                \
    X(work_patience, "--patience", "SECONDS", "how long to wait for the server (default: 600)")                  \
    X(listen, "--listen", "ENDPOINT", "where to listen (default: tcp://127.0.0.1:7477); port 0 is any")          \
    X(allow, "--allow", "FILE", "admit only the clients whose keys it lists; required off loopback")             \
    X(step, "--why", "STEP", "show only that step and its causes, each with its stack")                          \
    X(follow, "--follow", NULL, "go on for as long as the recording is being made")                              \
    X(patience, "--patience", "SECONDS", "how long to wait for a server that stops answering (default: 120)")    \
    X(batch, "--batch", NULL, "answer each line of input, a JSON array of flags, with a line of JSON")           \
    X(log_only, "--log-only", NULL, "do not replay; show only what the log has")                                 \
    X(sweeps, "--sweeps", NULL, "sweeps instead of recordings")                                                  \
    X(suites, "--suites", NULL, "the latest hunts of test suites instead of recordings")                         \
    X(curves, "--curves", NULL, "print the plots as JSON: their points and their SVG")                           \
    X(port, "--port", "N", "the port on 127.0.0.1 (default: any free one)")                                      \
    X(dump_file, "--hprof", "FILE", "also show this heap dump; may be repeated")                                 \
    X(json, "--json", NULL, "print one JSON document")                                                           \
    X(store, "--store", "DIR", "where recordings are (default: $REPRISE_STORE, else ~/.local/share/reprise)")

#define FLAG_ENUMERATOR(identifier, spelling, value, help) FLAG_##identifier,
enum flag { FLAGS(FLAG_ENUMERATOR) FLAG_COUNT };
#undef FLAG_ENUMERATOR

typedef unsigned __int128 flag_set;
#define FLAG(identifier) ((flag_set)1 << FLAG_##identifier)

struct flag_info {
    const char *spelling, *value, *help;
};

extern const struct flag_info flag_info[FLAG_COUNT];

struct command;

struct given_flag {
    enum flag flag;
    const char *value;
};

/* A command line, parsed. It lives as long as the process. */
struct invocation {
    const struct command *command;
    const char *flags[FLAG_COUNT]; /* NULL if absent; its spelling for a flag that takes no value */
    struct given_flag *given;      /* all of them in order, for flags that may be repeated */
    size_t given_count;
    bool wants_help;
    char **operands;
    size_t operand_count;
    char **gc_flags; /* of a command with OPERANDS_WITH_GC_FLAGS */
    size_t gc_flag_count;
};

/* Each of these exits with a message if the user's words are wrong. */

/* Parses the words that follow the command's name into an invocation whose `command` is set. */
void flags_parse(struct invocation *invocation, char **words, size_t count);
uint64_t flag_number(const struct invocation *invocation, enum flag flag, uint64_t if_absent);
/* A number of bytes, with an optional k, m, g or t. */
uint64_t flag_size(const struct invocation *invocation, enum flag flag, uint64_t if_absent);

struct job_part {
    size_t index, count;
};

/* Of --part; without it, the only one. */
struct job_part flag_part(const struct invocation *invocation);

/* As flag_size, for any text. False if it is no size. */
bool flags_parse_size(const char *text, uint64_t *size);

/* Whether reprise's flags may still come after this word of JAVA_ARGS, which is no option's value. They may not after
 * the word that names the program, nor after an argument file, which might name it. */
bool flags_may_follow(const char *java_word);

/* The command's flag of this spelling, or FLAG_COUNT. */
enum flag flags_find(const struct command *command, const char *spelling);
