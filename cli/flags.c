/* Parsing a command line. It is not getopt's job because java's arguments mix with reprise's, and must pass intact. */
#include "cli/flags.h"

#include "cli/command.h"
#include "cli/output.h"
#include "store/problem.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FLAG_INFO(identifier, spelling, value, help) {spelling, value, help},
const struct flag_info flag_info[FLAG_COUNT] = {FLAGS(FLAG_INFO)};

enum { LONGEST_WORD = 40, FURTHEST_MISTAKE = 2 };

/* Insertions, deletions, substitutions and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t least = i + j;
            if (i && j)
                least = MIN(cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]), MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = least;
        }
    return cost[rows][columns];
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    size_t distance = edit_distance(nearest->word, candidate);
    if (distance <= FURTHEST_MISTAKE && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

static bool starts_with(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static bool is_gc_flag(const char *word)
{
    return starts_with(word, "-X") || starts_with(word, "-verbose:");
}

/* The command's flag that `word` spells, alone or before an equals sign. FLAG_COUNT if it is an operand or java's. */
static enum flag find_flag(const struct command *command, const char *word)
{
    if (word[0] != '-' || !word[1])
        return FLAG_COUNT;
    char spelling[LONGEST_WORD + 1] = {0};
    memcpy(spelling, word, MIN(strcspn(word, "="), (size_t)LONGEST_WORD));
    struct nearest nearest = {.word = spelling};
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        if (!(command->flags >> flag & 1))
            continue;
        if (strcmp(spelling, flag_info[flag].spelling) == 0)
            return flag;
        nearest_offer(&nearest, flag_info[flag].spelling);
    }
    /* Several of java's short options are close to a short flag: -cp to --gc, -help to --heap. */
    if (command->style == OPERANDS_JAVA_ARGS && !(nearest.best && starts_with(word, "--")))
        return FLAG_COUNT;
    if (nearest.best)
        fail("%s has no option %s; did you mean %s?", command->name, spelling, nearest.best);
    fail("%s has no option %s; see `reprise %s --help`", command->name, spelling, command->name);
}

static void check_operand_count(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    size_t wanted = command->operands[0] != '\0';
    for (const char *space = command->operands; (space = strchr(space, ' ')); space++)
        wanted++;
    if (invocation->operand_count < wanted)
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
    while (next < count) {
        char *word = words[next++];
        if (strcmp(word, "--") == 0)
            break;
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            invocation->wants_help = true;
            return;
        }
        if (command->style == OPERANDS_WITH_GC_FLAGS && is_gc_flag(word)) {
            invocation->gc_flags[invocation->gc_flag_count++] = word;
            continue;
        }
        enum flag flag = find_flag(command, word);
        if (flag == FLAG_COUNT) {
            invocation->operands[invocation->operand_count++] = word;
            if (command->style == OPERANDS_JAVA_ARGS && !is_gc_flag(word))
                break;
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
