/* Prints --help and the man page. */
#include "cli/help.h"
#include "vm/classlib/versions.h"
#include "vm/launch/option_syntax.h"

#include <string.h>

static const char purpose[] = "a Java virtual machine whose runs can be repeated exactly";
static const char operand_words[] =
    "JAVA_ARGS is what java takes. REC is a recording's name, a prefix of its id, or \"last\".";
static const char source_words[] =
    "SOURCE is a REC or a heap dump. A tick is one executed bytecode, and the store the folder of recordings.";
static const struct flag_info gc_flags = {"-Xmx64m, -XX:...", NULL,
                                          "HotSpot's GC flags, which override the recorded ones"};

struct definition {
    const char *term, *meaning;
};

/* Of commands, for the overview. */
static const struct definition groups[] = {
    {"to begin with", "record replay list hunt debug oom sweep web"},
    {"to look into a recording",
     "show events races stack diff activity heap profile stat regions timeline classes report"},
    {"to keep and share recordings", "verify export import remove check compact serve push pull keygen"},
    {0},
};

static const struct definition variables[] = {
    {"JAVA_HOME", "the JDK " LIBRARY_VERSIONS " that programs run on (default: that of the java on the path)"},
    {"REPRISE_STORE", "where recordings are (default: reprise in $XDG_DATA_HOME or ~/.local/share)"},
    {"REPRISE_OPTIONS", "options of record, for the bin/java that `reprise jdk` makes, which takes JAVA_ARGS alone"},
    {"REPRISE_CACHE_SIZE", "the most that a cache may take, such as 1g; 0 turns the caches off"},
    {0},
};

static const struct definition statuses[] = {
    {"the program's", "from run, record and replay"},
    {"1", "a search or a comparison found something, or a replay's heap was too small"},
    {"125", "reprise itself failed: wrong usage, a damaged store, or a divergence"},
    {0},
};

static void list_flags(const struct command *command, void (*print)(const struct flag_info *info))
{
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        if (command->flags >> flag & 1)
            print(&flag_info[flag]);
    if (command->style == OPERANDS_WITH_GC_FLAGS)
        print(&gc_flags);
}

static void print_commands(FILE *stream, const char *title, const char *names)
{
    fprintf(stream, "\n%s:\n", title);
    for (const struct command *const *each = commands; *each; each++) {
        bool is_grouped = false;
        for (const struct definition *group = groups; group->term; group++)
            is_grouped |= option_is_among((*each)->name, group->meaning);
        if (names ? option_is_among((*each)->name, names) : !is_grouped)
            fprintf(stream, "  %-8s %-15s %s\n", (*each)->name, (*each)->operands, (*each)->summary);
    }
}

void help_print_overview(FILE *stream)
{
    fprintf(stream, "reprise is %s.\n\nusage: reprise COMMAND [OPTIONS] ...\n", purpose);
    print_commands(stream, groups->term, groups->meaning);
    fprintf(stream,
            "\n%s\n%s\n`reprise COMMAND --help` shows a command's options.\n\n"
            "example:\n"
            "  reprise record --name first -cp classes Main\n"
            "  reprise replay first\n",
            operand_words, source_words);
    for (const struct definition *group = groups + 1; group->term; group++)
        print_commands(stream, group->term, group->meaning);
    print_commands(stream, "other commands", NULL);
}

static void print_flag(const struct flag_info *info)
{
    int width = 21 - (int)strlen(info->spelling);
    printf("  %s %-*s %s\n", info->spelling, width, info->value ? info->value : "", info->help);
}

void help_print_command(const struct command *command)
{
    printf("usage: reprise %s [OPTIONS]%s%s\n\n%s.\n\noptions:\n", command->name, *command->operands ? " " : "",
           command->operands, command->summary);
    list_flags(command, print_flag);
    printf("\nexample:\n  %s\n", command->example);
}

/* Text, between markup. The characters that roff would obey or prettify are escaped, so that examples can be pasted. */
static void roff(const char *before, const char *text, const char *after)
{
    static const char special[] = "-\\'`\"~^";
    static const char *const escapes[] = {"\\-", "\\e", "\\(aq", "\\(ga", "\\(dq", "\\(ti", "\\(ha"};
    printf("%s%s", before, *text == '.' ? "\\&" : "");
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        fputs(found ? escapes[found - special] : (char[]){*text, 0}, stdout);
    }
    fputs(after, stdout);
}

static void roff_flag(const struct flag_info *info)
{
    roff(".TP\n\\fB", info->spelling, "\\fR");
    if (info->value)
        roff(" \\fI", info->value, "\\fR");
    roff("\n", info->help, "\n");
}

static void roff_definitions(const char *title, const struct definition *definitions)
{
    printf(".SH %s\n", title);
    for (; definitions->term; definitions++)
        roff_flag(&(struct flag_info){.spelling = definitions->term, .help = definitions->meaning});
}

void help_print_manual(void)
{
    puts(".TH REPRISE 1 \"\" \"reprise " REPRISE_VERSION "\" \"User Commands\"\n.nh\n.ad l");
    roff(".SH NAME\nreprise \\- ", purpose, "\n");
    puts(".SH SYNOPSIS\n\\fBreprise\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] ...\n.SH DESCRIPTION\n"
         "reprise runs a Java program, and records its inputs and thread switches in a store.\n"
         "A replay repeats the run exactly, under any garbage collector, and needs neither the JDK nor the program.");
    roff(".PP\n", operand_words, "\n");
    roff("", source_words, "\n.SH COMMANDS\n");
    for (const struct command *const *each = commands; *each; each++) {
        roff(".SS ", (*each)->name, *(*each)->operands ? " " : "");
        roff("", (*each)->operands, "\n");
        roff("", (*each)->summary, ".\n");
        list_flags(*each, roff_flag);
        roff(".PP\nExample: \\fB", (*each)->example, "\\fR\n");
    }
    roff_definitions("ENVIRONMENT", variables);
    roff_definitions("EXIT STATUS", statuses);
    puts(".SH SEE ALSO\n\\fBjava\\fR(1), and the guides in \\fIshare/doc/reprise\\fR under the same prefix as this "
         "page.");
}
