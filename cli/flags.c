/* Parsing a command line. It is not getopt's job because java's arguments mix with reprise's, and must pass intact. */
#include "cli/flags.h"

#include "base/problem.h"
#include "cli/command.h"
#include "cli/output.h"
#include "vm/gc/flags.h"
#include "vm/launch/option_syntax.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FLAG_INFO(identifier, spelling, value, help) {spelling, value, help},
const struct flag_info flag_info[FLAG_COUNT] = {FLAGS(FLAG_INFO)};

enum { LONGEST_WORD = 40 };

static bool is_gc_flag(const char *word)
{
    return option_after(word, "-X") || option_after(word, "-verbose:");
}

enum flag flags_find(const struct command *command, const char *spelling)
{
    enum flag flag = 0;
    while (flag < FLAG_COUNT && !(command->flags >> flag & 1 && strcmp(spelling, flag_info[flag].spelling) == 0))
        flag++;
    return flag;
}

struct spelling {
    char text[LONGEST_WORD + 1];
};

/* A flag stands alone, or before an equals sign. */
static struct spelling spelling_in(const char *word)
{
    struct spelling spelling = {0};
    memcpy(spelling.text, word, MIN(strcspn(word, "="), (size_t)LONGEST_WORD));
    return spelling;
}

/* The command's flag that `word` spells. FLAG_COUNT if it is an operand or java's. */
static enum flag find_flag(const struct command *command, const char *word)
{
    if (word[0] != '-' || !word[1])
        return FLAG_COUNT;
    struct spelling typed = spelling_in(word);
    const char *spelling = typed.text;
    enum flag found = flags_find(command, spelling);
    if (found != FLAG_COUNT)
        return found;
    struct spelling_match nearest = {.word = spelling};
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        if (command->flags >> flag & 1)
            spelling_offer(&nearest, flag_info[flag].spelling);
    spelling_offer(&nearest, "--help");
    /* Several of java's short options are near a flag, as -cp is to --gc; so with one dash the rest must be right. */
    if (command->style == OPERANDS_JAVA_ARGS &&
        (!nearest.best || option_is_final(word) || (word[1] != '-' && strcmp(spelling, nearest.best + 1) != 0)))
        return FLAG_COUNT;
    if (nearest.best)
        fail("%s has no option %s; did you mean %s?", command->name, spelling, nearest.best);
    fail("%s has no option %s; see `reprise %s --help`", command->name, spelling, command->name);
}

bool flags_may_follow(const char *java_word)
{
    return option_find_end(&java_word, 1) == 1;
}

static void check_operand_count(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    size_t wanted = command->operands[0] != '\0';
    for (const char *space = command->operands; (space = strchr(space, ' ')); space++)
        wanted++;
    size_t needed = wanted;
    for (const char *bracket = command->operands; (bracket = strchr(bracket, '[')); bracket++)
        needed--;
    const char *const *flags = invocation->flags;
    bool names_program = flags[FLAG_junit] || flags[FLAG_model] || flags[FLAG_rerun] || flags[FLAG_suite] ||
                         flags[FLAG_build] || flags[FLAG_system];
    if (invocation->operand_count < needed && !names_program)
        fail("%s needs %s; for example: %s", command->name, command->operands, command->example);
    if (invocation->operand_count > wanted && command->style != OPERANDS_JAVA_ARGS && !strstr(command->operands, "..."))
        fail("%s does not expect \"%s\"; for example: %s", command->name, invocation->operands[wanted],
             command->example);
}

void flags_parse(struct invocation *invocation, char **words, size_t count)
{
    const struct command *command = invocation->command;
    invocation->operands = problem_require_memory(calloc(count + 1, sizeof(char *)));
    invocation->gc_flags = problem_require_memory(calloc(count + 1, sizeof(char *)));
    invocation->given = problem_require_memory(calloc(count + 1, sizeof *invocation->given));
    size_t next = 0;
    bool is_among_javas = false; /* then --help is java's, and so is a word that is only near a flag */
    while (next < count) {
        char *word = words[next++];
        if (strcmp(word, "--") == 0)
            break;
        if (!is_among_javas && option_is_among(word, "--help -h")) {
            invocation->wants_help = true;
            return;
        }
        if (command->style == OPERANDS_WITH_GC_FLAGS && is_gc_flag(word)) {
            invocation->gc_flags[invocation->gc_flag_count++] = word;
            continue;
        }
        enum flag flag = is_among_javas ? flags_find(command, spelling_in(word).text) : find_flag(command, word);
        if (flag == FLAG_COUNT) {
            invocation->operands[invocation->operand_count++] = word;
            if (command->style != OPERANDS_JAVA_ARGS)
                continue;
            if (!flags_may_follow(word))
                break;
            if (option_takes_value(word) && next < count)
                invocation->operands[invocation->operand_count++] = words[next++];
            is_among_javas |= !is_gc_flag(word);
            continue;
        }
        const struct flag_info *info = &flag_info[flag];
        const char *equals = strchr(word, '=');
        if (!info->value && equals)
            fail("%s takes no value", info->spelling);
        if (info->value && !equals && next == count)
            fail("%s needs a value: %s %s", info->spelling, info->spelling, info->value);
        invocation->flags[flag] = !info->value ? word : equals ? equals + 1 : words[next++];
        invocation->given[invocation->given_count++] = (struct given_flag){flag, invocation->flags[flag]};
    }
    while (next < count)
        invocation->operands[invocation->operand_count++] = words[next++];
    check_operand_count(invocation);
}

/* What follows the number that `text` starts with, or NULL if it starts with none that fits. */
static const char *parse_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !errno ? end : NULL;
}

uint64_t flag_number(const struct invocation *invocation, enum flag flag, uint64_t if_absent)
{
    const char *text = invocation->flags[flag];
    if (!text)
        return if_absent;
    uint64_t number;
    const char *rest = parse_number(text, &number);
    if (!rest || *rest || number > INT64_MAX)
        fail("%s needs a whole number from 0 to 2^63-1, not \"%s\"", flag_info[flag].spelling, text);
    return number;
}

bool flags_parse_size(const char *text, uint64_t *size)
{
    static const char units[] = "kmgt";
    const char *rest = parse_number(text, size);
    const char *unit = rest && *rest ? strchr(units, tolower((unsigned char)*rest)) : NULL;
    return rest && !rest[unit != NULL] &&
           !(unit && __builtin_mul_overflow(*size, 1ULL << 10 * (unit - units + 1), size));
}

uint64_t flag_size(const struct invocation *invocation, enum flag flag, uint64_t if_absent)
{
    const char *text = invocation->flags[flag];
    uint64_t size = if_absent;
    if (text && !flags_parse_size(text, &size))
        fail("%s needs a size such as 512k, 64m or 2g, not \"%s\"", flag_info[flag].spelling, text);
    return size;
}

struct job_part flag_part(const struct invocation *invocation)
{
    const char *text = invocation->flags[FLAG_part] ?: "0/1";
    char *slash, *end = NULL;
    struct job_part part = {.index = strtoul(text, &slash, 10)};
    if (isdigit((unsigned char)*text) && *slash == '/')
        part.count = strtoul(slash + 1, &end, 10);
    if (!end || *end || part.index >= part.count || part.count > INT32_MAX)
        fail("--part needs I/N, with I from 0 to N-1, not \"%s\"", text);
    return part;
}
