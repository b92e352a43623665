/* java.net.NetworkInterface. An interface exists for Java only if it has an address. An alias such as eth0:1 is a child
 * of eth0, which lists the alias's addresses too. As in OpenJDK, all lists are in the reverse of the host's order. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"

#include <net/if.h>
#include <string.h>

#define INTERFACE "java/net/NetworkInterface"
#define BINDING "java/net/InterfaceAddress"
#define RETURNS_INTERFACE "Ljava/net/NetworkInterface;"

struct address_table {
    struct world_interface_address *rows;
    int32_t count;
};

static void table_free(struct address_table *table)
{
    meta_free(table->rows);
}

/* Declares the host's addresses; there are none if an exception is pending. */
#define LOCAL_TABLE(name) struct address_table name __attribute__((cleanup(table_free))) = table_load()

static struct address_table table_load(void)
{
    bool has_ipv6 = socket_feature(WORLD_HAS_IPV6);
    struct world_call call = {.operation = WORLD_interface_addresses};
    if (exception_pending())
        return (struct address_table){0};
    if (world_perform(&call) < 0) {
        io_throw_as(SOCKET_EXCEPTION, call.result);
        return (struct address_table){0};
    }
    struct address_table table = {.rows = meta_copy(call.output.data, call.output.length)};
    for (size_t i = 0; i < call.output.length / sizeof *table.rows; i++) {
        struct world_interface_address row = table.rows[i];
        row.name[sizeof row.name - 1] = 0;
        /* Java gives every IPv6 address of an interface that interface as its scope. */
        row.address.scope = row.address.family == AF_INET6 ? (uint32_t)row.index : 0;
        if (row.address.family == AF_INET || has_ipv6)
            table.rows[table.count++] = row;
    }
    return table;
}

/* Picks an interface by name: a top one with its aliases, or one alias. */
struct selection {
    char name[WORLD_INTERFACE_NAME_BYTES];
    bool is_alias;
};

static struct selection selection_of(const struct world_interface_address *row, bool alias)
{
    struct selection selection = {.is_alias = alias};
    memcpy(selection.name, row->name, alias ? strlen(row->name) : strcspn(row->name, ":"));
    return selection;
}

static bool selects(const struct selection *selection, const struct world_interface_address *row)
{
    return strcmp(selection->name, selection_of(row, selection->is_alias).name) == 0;
}

/* Whether a row is the first of a top interface or, given a parent, of one of its aliases. */
static bool opens_interface(const struct address_table *table, int32_t index, const struct selection *parent)
{
    const struct world_interface_address *row = &table->rows[index];
    if (parent && (!selects(parent, row) || parent->is_alias || !strchr(row->name, ':')))
        return false;
    struct selection own = selection_of(row, parent != NULL);
    for (int32_t earlier = 0; earlier < index; earlier++)
        if (selects(&own, &table->rows[earlier]))
            return false;
    return true;
}

/* The functions that make objects return null or false with an exception pending. */

static jref new_binding(const struct world_interface_address *row, jref address)
{
    ROOTED(address);
    jref broadcast = row->broadcast.family == AF_INET ? inet_address_new(&row->broadcast, 0) : 0;
    ROOTED(broadcast);
    jref binding = exception_pending() ? 0 : call_new(BINDING, "()V");
    if (binding) {
        object_set_ref(binding, KNOWN_FIELD(BINDING, "address"), address);
        object_set_ref(binding, KNOWN_FIELD(BINDING, "broadcast"), broadcast);
        OBJECT_FIELD(int16_t, binding, KNOWN_FIELD(BINDING, "maskLength")) = (int16_t)row->prefix_length;
    }
    return binding;
}

static bool set_new_array(jref holder, uint32_t offset, const char *component_name, int32_t length)
{
    ROOTED(holder);
    struct class *component = loader_load(loader_boot(), symbol_of(component_name));
    jref array = component ? array_new_of(component, length) : 0;
    if (array)
        object_set_ref(holder, offset, array);
    return array != 0;
}

static bool add_addresses(jref object, const struct address_table *table, const struct selection *selection)
{
    ROOTED(object);
    uint32_t addresses = KNOWN_FIELD(INTERFACE, "addrs"), bindings = KNOWN_FIELD(INTERFACE, "bindings");
    int32_t left = 0;
    for (int32_t i = 0; i < table->count; i++)
        left += selects(selection, &table->rows[i]);
    if (!set_new_array(object, addresses, "java/net/InetAddress", left) ||
        !set_new_array(object, bindings, BINDING, left))
        return false;
    for (int32_t i = 0; i < table->count; i++) {
        if (!selects(selection, &table->rows[i]))
            continue;
        jref address = inet_address_new(&table->rows[i].address, 0);
        if (!address)
            return false;
        inet_address_set_interface(address, object);
        array_set_ref(object_ref(object, addresses), --left, address);
        jref binding = new_binding(&table->rows[i], address);
        if (!binding)
            return false;
        array_set_ref(object_ref(object, bindings), left, binding);
    }
    return true;
}

static jref new_interfaces(const struct address_table *table, const struct selection *parent, jref parent_object);

static jref new_interface(const struct address_table *table, const struct world_interface_address *row, bool alias)
{
    struct selection selection = selection_of(row, alias);
    jref object = call_new(INTERFACE, "()V");
    ROOTED(object);
    jref name = object ? string_new(selection.name) : 0;
    if (!name)
        return 0;
    object_set_ref(object, KNOWN_FIELD(INTERFACE, "name"), name);
    object_set_ref(object, KNOWN_FIELD(INTERFACE, "displayName"), name);
    OBJECT_FIELD(int32_t, object, KNOWN_FIELD(INTERFACE, "index")) = row->index;
    OBJECT_FIELD(bool, object, KNOWN_FIELD(INTERFACE, "virtual")) = alias;
    jref children = add_addresses(object, table, &selection) ? new_interfaces(table, &selection, object) : 0;
    if (!children)
        return 0;
    object_set_ref(object, KNOWN_FIELD(INTERFACE, "childs"), children);
    return object;
}

/* The top interfaces, or the aliases of `parent`. */
static jref new_interfaces(const struct address_table *table, const struct selection *parent, jref parent_object)
{
    ROOTED(parent_object);
    int32_t left = 0;
    for (int32_t i = 0; i < table->count; i++)
        left += opens_interface(table, i, parent);
    jref array = array_new_of(KNOWN_CLASS(INTERFACE), left);
    ROOTED(array);
    for (int32_t i = 0; array && i < table->count; i++) {
        if (!opens_interface(table, i, parent))
            continue;
        jref object = new_interface(table, &table->rows[i], parent != NULL);
        if (!object)
            return 0;
        object_set_ref(object, KNOWN_FIELD(INTERFACE, "parent"), parent_object);
        array_set_ref(array, --left, object);
    }
    return array;
}

NATIVE(all_interfaces, INTERFACE ".getAll()[" RETURNS_INTERFACE)
{
    LOCAL_TABLE(table);
    return ref_value(table.count ? new_interfaces(&table, NULL, 0) : 0);
}

NATIVE(interface_by_name, INTERFACE ".getByName0(Ljava/lang/String;)" RETURNS_INTERFACE)
{
    LOCAL_TABLE(table);
    LOCAL_TEXT(name);
    bool alias = strchr(string_to_utf8(args[0].ref, &name), ':');
    for (int32_t i = 0; i < table.count; i++)
        if (strcmp(selection_of(&table.rows[i], alias).name, text_chars(&name)) == 0)
            return ref_value(new_interface(&table, &table.rows[i], alias));
    return NO_VALUE;
}

NATIVE(interface_by_index, INTERFACE ".getByIndex0(I)" RETURNS_INTERFACE)
{
    LOCAL_TABLE(table);
    for (int32_t i = 0; i < table.count; i++)
        if (table.rows[i].index == args[0].i)
            return ref_value(new_interface(&table, &table.rows[i], false));
    return NO_VALUE;
}

static const struct world_interface_address *row_with_address(const struct address_table *table, jref object)
{
    struct world_address wanted = inet_address_read(object);
    for (int32_t i = table->count - 1; i >= 0; i--) {
        const struct world_address *address = &table->rows[i].address;
        if (address->family == wanted.family && memcmp(address->bytes, wanted.bytes, IPV6_BYTES) == 0 &&
            (wanted.scope == 0 || wanted.scope == address->scope))
            return &table->rows[i];
    }
    return NULL;
}

NATIVE(interface_by_address, INTERFACE ".getByInetAddress0(Ljava/net/InetAddress;)" RETURNS_INTERFACE)
{
    LOCAL_TABLE(table);
    const struct world_interface_address *row = row_with_address(&table, args[0].ref);
    return ref_value(row ? new_interface(&table, row, false) : 0);
}

NATIVE(is_own_address, INTERFACE ".boundInetAddress0(Ljava/net/InetAddress;)Z")
{
    LOCAL_TABLE(table);
    return bool_value(row_with_address(&table, args[0].ref) != NULL);
}

/* All zero with an exception pending. `detail` is what OpenJDK's message says of the failure. */
static struct world_interface_status status_of(jref name, const char *detail)
{
    struct world_interface_status status = {0};
    if (!name) {
        throw_new("java/lang/NullPointerException", "network interface name is NULL");
        return status;
    }
    LOCAL_TEXT(bytes);
    string_to_utf8(name, &bytes);
    struct world_call call = {.operation = WORLD_interface_status, .inputs = {{text_chars(&bytes), bytes.length}}};
    if (world_perform(&call) < 0)
        socket_throw_detailed(SOCKET_EXCEPTION, call.result, detail);
    else
        world_take_answer(&call, &status, sizeof status);
    return status;
}

static union value has_flags(jref name, uint32_t flags)
{
    return bool_value((status_of(name, "getFlags() failed").flags & flags) == flags);
}

NATIVE(interface_is_up, INTERFACE ".isUp0(Ljava/lang/String;I)Z")
{
    return has_flags(args[0].ref, IFF_UP | IFF_RUNNING);
}

NATIVE(interface_is_loopback, INTERFACE ".isLoopback0(Ljava/lang/String;I)Z")
{
    return has_flags(args[0].ref, IFF_LOOPBACK);
}

NATIVE(interface_is_point_to_point, INTERFACE ".isP2P0(Ljava/lang/String;I)Z")
{
    return has_flags(args[0].ref, IFF_POINTOPOINT);
}

NATIVE(interface_has_multicast, INTERFACE ".supportsMulticast0(Ljava/lang/String;I)Z")
{
    return has_flags(args[0].ref, IFF_MULTICAST);
}

NATIVE(interface_mtu, INTERFACE ".getMTU0(Ljava/lang/String;I)I")
{
    return int_value(status_of(args[0].ref, "ioctl(SIOCGIFMTU) failed").mtu);
}

NATIVE(interface_hardware_address, INTERFACE ".getMacAddr0([BLjava/lang/String;I)[B")
{
    struct world_interface_status status = status_of(args[1].ref, "ioctl(SIOCGIFHWADDR) failed");
    static const uint8_t none[sizeof status.hardware_address];
    if (memcmp(status.hardware_address, none, sizeof none) == 0)
        return NO_VALUE;
    return ref_value(array_new_bytes(status.hardware_address, sizeof none));
}
