/* Converts between the library's address objects and the world's addresses. */
#pragma once

#include "vm/natives/net/socket.h"

enum { IPV4_BYTES = 4, IPV6_BYTES = 16 };

/* An InetAddress, which is not null, in its own family. Never collects. */
struct world_address inet_address_read(jref object);
/* From the 4 or 16 bytes of an array. Never collects. */
struct world_address inet_address_read_bytes(jref bytes, int32_t scope);
/* As a socket needs it: an IPv4 address is mapped if `ipv6_socket`. False with an exception pending. */
bool inet_address_for_socket(jref object, int32_t port, bool ipv6_socket, struct world_address *address);

/* These may collect, and return null with an exception pending. A mapped address gives an Inet4Address. */
jref inet_address_new(const struct world_address *address, jref host_name);
jref inet_socket_address_new(const struct world_address *address);
/* The path of a Unix socket's address as a byte[]. */
jref unix_address_new(const struct world_address *address);

/* Makes an Inet6Address name its scope by a NetworkInterface. Never collects. */
void inet_address_set_interface(jref object, jref network_interface);
