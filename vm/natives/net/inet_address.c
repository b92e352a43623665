/* Converts between the library's address objects and the world's addresses. */
#include "vm/natives/net/inet_address.h"

#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"

#include <string.h>

#define HOLDER "java/net/InetAddress$InetAddressHolder"
#define HOLDER6 "java/net/Inet6Address$Inet6AddressHolder"

enum { JAVA_FAMILY_IPV6 = 2, NO_SCOPE = -1 };

static const uint8_t mapped_prefix[IPV6_BYTES - IPV4_BYTES] = {[10] = 0xff, [11] = 0xff};

static jref ipv6_holder(jref object)
{
    return object_ref(object, KNOWN_FIELD("java/net/Inet6Address", "holder6"));
}

struct world_address inet_address_read_bytes(jref bytes, int32_t scope)
{
    bool ipv6 = array_length(bytes) == IPV6_BYTES;
    struct world_address address = {.family = ipv6 ? AF_INET6 : AF_INET, .scope = ipv6 && scope > 0 ? scope : 0};
    if (ipv6 || array_length(bytes) == IPV4_BYTES)
        memcpy(address.bytes, array_elements(bytes), (size_t)array_length(bytes));
    return address;
}

struct world_address inet_address_read(jref object)
{
    jref holder = object_ref(object, KNOWN_FIELD("java/net/InetAddress", "holder"));
    if (OBJECT_FIELD(int32_t, holder, KNOWN_FIELD(HOLDER, "family")) == JAVA_FAMILY_IPV6) {
        holder = ipv6_holder(object);
        return inet_address_read_bytes(object_ref(holder, KNOWN_FIELD(HOLDER6, "ipaddress")),
                                       OBJECT_FIELD(int32_t, holder, KNOWN_FIELD(HOLDER6, "scope_id")));
    }
    struct world_address address = {.family = AF_INET};
    uint32_t big_endian = __builtin_bswap32(OBJECT_FIELD(uint32_t, holder, KNOWN_FIELD(HOLDER, "address")));
    memcpy(address.bytes, &big_endian, IPV4_BYTES);
    return address;
}

static struct world_address mapped(const struct world_address *ipv4)
{
    static const uint8_t wildcard[IPV4_BYTES];
    struct world_address ipv6 = {.family = AF_INET6};
    /* The wildcard becomes ::, which listens on both protocols. */
    if (memcmp(ipv4->bytes, wildcard, IPV4_BYTES) != 0) {
        memcpy(ipv6.bytes, mapped_prefix, sizeof mapped_prefix);
        memcpy(ipv6.bytes + sizeof mapped_prefix, ipv4->bytes, IPV4_BYTES);
    }
    return ipv6;
}

bool inet_address_for_socket(jref object, int32_t port, bool ipv6_socket, struct world_address *address)
{
    if (!object) {
        throw_null_pointer();
        return false;
    }
    *address = inet_address_read(object);
    bool has_ipv6 = socket_feature(WORLD_HAS_IPV6);
    if (address->family == AF_INET6 && !has_ipv6) {
        throw_new(SOCKET_EXCEPTION, "Protocol family unavailable");
        return false;
    }
    if (address->family == AF_INET && ipv6_socket && has_ipv6)
        *address = mapped(address);
    address->port = (uint16_t)port;
    return true;
}

jref inet_address_new(const struct world_address *address, jref host_name)
{
    ROOTED(host_name);
    bool ipv6 = address->family == AF_INET6;
    if (ipv6 && memcmp(address->bytes, mapped_prefix, sizeof mapped_prefix) != 0) {
        jref bytes = array_new_bytes(address->bytes, IPV6_BYTES);
        int scope = address->scope ? (int)address->scope : NO_SCOPE;
        return bytes ? call_new("java/net/Inet6Address", "(Ljava/lang/String;[BI)V", host_name, bytes, scope) : 0;
    }
    jref bytes = array_new_bytes(address->bytes + (ipv6 ? sizeof mapped_prefix : 0), IPV4_BYTES);
    return bytes ? call_new("java/net/Inet4Address", "(Ljava/lang/String;[B)V", host_name, bytes) : 0;
}

jref inet_socket_address_new(const struct world_address *address)
{
    jref host = inet_address_new(address, 0);
    return host ? call_new("java/net/InetSocketAddress", "(Ljava/net/InetAddress;I)V", host, (int)address->port) : 0;
}

jref unix_address_new(const struct world_address *address)
{
    return array_new_bytes(address->bytes, strnlen((const char *)address->bytes, sizeof address->bytes));
}

void inet_address_set_interface(jref object, jref network_interface)
{
    if (class_of(object)->name == SYMBOL("java/net/Inet6Address"))
        object_set_ref(ipv6_holder(object), KNOWN_FIELD(HOLDER6, "scope_ifname"), network_interface);
}

/* In OpenJDK these only look fields up. */
NATIVE_ALIAS(native_do_nothing, "java/net/InetAddress.init()V");
NATIVE_ALIAS(native_do_nothing, "java/net/Inet4Address.init()V");
NATIVE_ALIAS(native_do_nothing, "java/net/Inet6Address.init()V");
NATIVE_ALIAS(native_do_nothing, "java/net/DatagramPacket.init()V");
NATIVE_ALIAS(native_do_nothing, "java/net/NetworkInterface.init()V");
