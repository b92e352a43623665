/* Converts binary names to internal ones. */
#include "vm/natives/lang/class_names.h"

#include "vm/objects/java_string.h"

const struct symbol *class_name_from_string(jref dotted)
{
    LOCAL_TEXT(name);
    string_to_modified_utf8(dotted, &name);
    for (size_t i = 0; i < name.length; i++)
        if (name.chars[i] == '.')
            name.chars[i] = '/';
    return symbol_intern(text_chars(&name), name.length);
}
