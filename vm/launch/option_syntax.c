/* The shape of the arguments of `java`. */
#include "vm/launch/option_syntax.h"

#include <string.h>

const char *option_after(const char *word, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(word, prefix, length) == 0 ? word + length : NULL;
}

bool option_is_among(const char *word, const char *names)
{
    size_t wanted = strlen(word);
    while (*names) {
        size_t length = strcspn(names, " ");
        if (length == wanted && memcmp(names, word, length) == 0)
            return true;
        names += length + (names[length] == ' ');
    }
    return false;
}

static const char class_path_options[] = "-cp -classpath --class-path";
static const char other_options_with_values[] =
    "-m --module -d --describe-module --source -p --module-path --upgrade-module-path --add-modules --limit-modules "
    "--add-exports --add-opens --add-reads --patch-module --enable-native-access";
static const char final_options[] = "-version --version -fullversion --full-version -help --help -h -? -X --help-extra";

bool option_is_class_path(const char *word)
{
    return option_is_among(word, class_path_options);
}

bool option_takes_value(const char *word)
{
    return option_is_class_path(word) || option_is_among(word, other_options_with_values);
}

bool option_is_final(const char *word)
{
    return option_is_among(word, final_options);
}

void option_offer_names(struct spelling_match *nearest)
{
    spelling_offer_among(nearest, class_path_options);
    spelling_offer_among(nearest, other_options_with_values);
    spelling_offer_among(nearest, final_options);
    spelling_offer_among(nearest, "-jar -javaagent -verbose --enable-preview --finalization --illegal-native-access "
                                  "--sun-misc-unsafe-memory-access");
}

size_t option_find_end(const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        if (word[0] != '-' || option_is_final(word) || option_is_among(word, "-m --module") ||
            option_after(word, "--module="))
            return i;
        if (option_takes_value(word) && i + 1 < count && words[i + 1][0] != '-')
            i++;
    }
    return count;
}

const char *option_find_first(const char *const *words, size_t count, const char *prefix)
{
    const char *rest = NULL;
    for (size_t i = 0, end = option_find_end(words, count); i < end && !rest; i++)
        rest = option_after(words[i], prefix);
    return rest;
}

static unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int letter = digit | ('a' - 'A');
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : UINT8_MAX;
}

bool option_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "kKmMgGtT";
    unsigned base = 10;
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
        base = 16;
        text += 2;
    }
    if (digit_value(*text) >= base)
        return false;
    uint64_t value = 0;
    for (; digit_value(*text) < base; text++)
        if (__builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit_value(*text), &value))
            return false;
    if (*text) {
        const char *unit = strchr(units, *text);
        if (!unit || text[1] || __builtin_mul_overflow(value, 1024UL << (unit - units) / 2 * 10, &value))
            return false;
    }
    *bytes = value;
    return true;
}
