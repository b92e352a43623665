/* The names of hosts. A look-up parks only its own thread, and as on HotSpot cannot be interrupted. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"

#include <string.h>

#define IPV4 "java/net/Inet4AddressImpl."
#define IPV6 "java/net/Inet6AddressImpl."
#define UNKNOWN_HOST "java/net/UnknownHostException"

/* The values of InetAddress.preferIPv6Address. */
enum preference { PREFER_IPV4, PREFER_IPV6, PREFER_HOSTS_ORDER };

/* Appends what was found, or else the reason. May block. */
static bool look_up(struct world_call *request, struct text *answer)
{
    int descriptor = world_take_descriptor(world_perform(request));
    if (descriptor < 0) {
        io_error_text(descriptor, answer);
        return false;
    }
    const void *reply;
    int64_t length;
    do
        length = io_fetch(descriptor, WORLD_DATAGRAM_LIMIT, IO_CURRENT_POSITION, &reply);
    while (length == -EINTR);
    bool found = length > 0 && *(const char *)reply == WORLD_LOOKUP_FOUND;
    if (length > 0)
        text_append(answer, (const char *)reply + 1, (size_t)length - 1);
    io_close(descriptor);
    return found;
}

static bool is_preferred(const struct world_address *address, enum preference preference)
{
    return preference == PREFER_HOSTS_ORDER || (preference == PREFER_IPV6) == (address->family == AF_INET6);
}

static jref new_addresses(const struct text *answer, jref name, enum preference preference)
{
    ROOTED(name);
    const struct world_address *found = (const struct world_address *)text_chars(answer);
    int32_t count = (int32_t)(answer->length / sizeof *found), filled = 0;
    jref addresses = array_new_of(KNOWN_CLASS("java/net/InetAddress"), count);
    ROOTED(addresses);
    /* Two passes: the preferred ones, then the others. */
    for (int32_t step = 0; addresses && step < 2 * count && filled < count; step++) {
        if (is_preferred(&found[step % count], preference) != (step < count))
            continue;
        jref address = inet_address_new(&found[step % count], name);
        if (!address)
            return 0;
        array_set_ref(addresses, filled++, address);
    }
    return addresses;
}

static union value find_addresses(const union value *name, int family, enum preference preference)
{
    LOCAL_TEXT(bytes);
    LOCAL_TEXT(answer);
    if (!platform_string_bytes(name->ref, &bytes))
        return NO_VALUE;
    struct world_call request = {
        .operation = WORLD_lookup_addresses, .arguments = {family}, .inputs = {{text_chars(&bytes), bytes.length}}};
    if (look_up(&request, &answer))
        return ref_value(new_addresses(&answer, name->ref, preference));
    return throw_new(UNKNOWN_HOST, "%s: %s", text_chars(&bytes), text_chars(&answer));
}

NATIVE(find_ipv4_addresses, IPV4 "lookupAllHostAddr(Ljava/lang/String;)[Ljava/net/InetAddress;")
{
    return find_addresses(&args[1], AF_INET, PREFER_HOSTS_ORDER);
}

NATIVE(find_all_addresses, IPV6 "lookupAllHostAddr(Ljava/lang/String;)[Ljava/net/InetAddress;")
{
    jref statics = KNOWN_CLASS("java/net/InetAddress")->mirror;
    int32_t preference = OBJECT_FIELD(int32_t, statics, KNOWN_FIELD("java/net/InetAddress", "preferIPv6Address"));
    return find_addresses(&args[1], AF_UNSPEC, (enum preference)preference);
}

NATIVE_SINCE(later_jdks, find_by_policy, IPV6 "lookupAllHostAddr(Ljava/lang/String;I)[Ljava/net/InetAddress;")
{
    enum { WANTS_IPV4 = 1, WANTS_IPV6 = 2, IPV4_FIRST = 4, IPV6_FIRST = 8 }; /* InetAddressResolver.LookupPolicy */
    int32_t policy = args[2].i, wanted = policy & (WANTS_IPV4 | WANTS_IPV6);
    int family = wanted == WANTS_IPV4 ? AF_INET : wanted == WANTS_IPV6 ? AF_INET6 : AF_UNSPEC;
    return find_addresses(&args[1], family,
                          policy & IPV6_FIRST   ? PREFER_IPV6
                          : policy & IPV4_FIRST ? PREFER_IPV4
                                                : PREFER_HOSTS_ORDER);
}

NATIVE(find_name, IPV4 "getHostByAddr([B)Ljava/lang/String;")
{
    LOCAL_TEXT(answer);
    struct world_address address = inet_address_read_bytes(args[1].ref, 0);
    struct world_call request = {.operation = WORLD_lookup_name, .inputs = {{&address, sizeof address}}};
    return look_up(&request, &answer) ? ref_value(string_new(text_chars(&answer))) : throw_plain(UNKNOWN_HOST);
}
NATIVE_ALIAS(find_name, IPV6 "getHostByAddr([B)Ljava/lang/String;");

static const char *own_name(struct text *name)
{
    struct world_call call = {.operation = WORLD_host_name};
    if (world_perform(&call) < 0)
        return "localhost";
    text_append(name, call.output.data, call.output.length);
    return text_chars(name);
}

NATIVE(local_host_name, IPV4 "getLocalHostName()Ljava/lang/String;")
{
    LOCAL_TEXT(name);
    return ref_value(string_new(own_name(&name)));
}
NATIVE_ALIAS(local_host_name, IPV6 "getLocalHostName()Ljava/lang/String;");

NATIVE(own_domain, "sun/net/dns/ResolverConfigurationImpl.fallbackDomain0()Ljava/lang/String;")
{
    LOCAL_TEXT(name);
    const char *dot = strchr(own_name(&name), '.');
    return ref_value(dot ? string_new(dot + 1) : 0);
}

/* With java.net.useSystemProxies OpenJDK asks GNOME's libraries, and answers this where it cannot load them. */
NATIVE_CONSTANT("sun/net/spi/DefaultProxySelector.init()Z", false);

/* Given -1 the library assumes Linux's usual range. */
static union value ephemeral_port(enum world_figure figure)
{
    int64_t port = WORLD_ASK(host_figure, figure);
    return int_value(port < 0 ? -1 : (int32_t)port);
}

NATIVE(first_ephemeral_port, "sun/net/PortConfig.getLower0()I")
{
    return ephemeral_port(WORLD_FIGURE_FIRST_EPHEMERAL_PORT);
}

NATIVE(last_ephemeral_port, "sun/net/PortConfig.getUpper0()I")
{
    return ephemeral_port(WORLD_FIGURE_LAST_EPHEMERAL_PORT);
}
