/* JDK 17 has one form of main. 21 has four as a preview, and its helper numbers them; 25's keeps two flags. */
#include "vm/classlib/java_launcher.h"

#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/library.h"
#include "vm/classlib/versions.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"

#define HELPER_FIELD(type, name) OBJECT_FIELD(type, KNOWN_CLASS(LAUNCHER)->mirror, KNOWN_FIELD(LAUNCHER, name))

struct main_form java_launcher_main_form(void)
{
    enum { WITHOUT_ARGUMENTS = 1, NOT_STATIC = 2 };
    if (library_version() >= 25)
        return (struct main_form){HELPER_FIELD(bool, "isStaticMain"), !HELPER_FIELD(bool, "noArgMain")};
    int32_t number = library_version() >= 21 ? HELPER_FIELD(int32_t, "mainType") : 0;
    return (struct main_form){!(number & NOT_STATIC), !(number & WITHOUT_ARGUMENTS)};
}

const char *java_launcher_for_sources(void)
{
    return library_version() >= 25 ? "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher"
                                   : "jdk.compiler/com.sun.tools.javac.launcher.Main";
}

bool java_launcher_print_short_usage(void)
{
    if (library_version() < 25)
        return false;
    call_static(LAUNCHER, "printConciseUsageMessage", "(Z)V", true);
    return true;
}
