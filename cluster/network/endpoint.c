/* Reading and writing endpoints. */
#include "cluster/network/endpoint.h"

#include <arpa/inet.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool endpoint_parse(const char *text, struct endpoint *endpoint, struct problem *problem)
{
    enum { WHOLE, KEY_AND_SIGN, KEY, HOST, PORT, GROUP_COUNT };
    regex_t shape;
    regmatch_t groups[GROUP_COUNT];
    int code = regcomp(&shape, "^tcp://(([^@]*)@)?([[:alnum:]_][[:alnum:]._-]*|\\[[[:xdigit:]:.]+]|\\*):([0-9]{1,5})$",
                       REG_EXTENDED | REG_ICASE);
    problem_require_memory(code ? NULL : &shape);
    code = regexec(&shape, text, GROUP_COUNT, groups, 0);
    regfree(&shape);
    *endpoint = (struct endpoint){.port = code ? 0 : strtoul(text + groups[PORT].rm_so, NULL, 10)};
    if (code || endpoint->port > UINT16_MAX || groups[HOST].rm_eo - groups[HOST].rm_so > HOST_BYTES_LIMIT)
        return problem_set(problem, "\"%.400s\" is no endpoint; one is tcp://HOST:PORT, or tcp://KEY@HOST:PORT", text);
    memcpy(endpoint->host, text + groups[HOST].rm_so, groups[HOST].rm_eo - groups[HOST].rm_so);
    if (strcmp(endpoint->host, "*") == 0)
        strcpy(endpoint->host, "0.0.0.0");
    /* ZeroMQ does not look up a name that it is to listen on, and no name server may move this one. */
    if (strcasecmp(endpoint->host, "localhost") == 0)
        strcpy(endpoint->host, "127.0.0.1");
    endpoint->has_key = groups[KEY].rm_so >= 0;
    if (endpoint->has_key &&
        !key_parse(text + groups[KEY].rm_so, groups[KEY].rm_eo - groups[KEY].rm_so, &endpoint->key))
        return problem_set(problem,
                           "the key in an endpoint has 64 hexadecimal digits; `reprise serve` prints all of it");
    return true;
}

bool endpoint_is_loopback(const struct endpoint *endpoint)
{
    struct in_addr address;
    if (inet_pton(AF_INET, endpoint->host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcmp(endpoint->host, "[::1]") == 0;
}

struct endpoint_text endpoint_text(const struct endpoint *endpoint)
{
    struct endpoint_text written;
    snprintf(written.text, sizeof written.text, "tcp://%s%s%s:%u",
             endpoint->has_key ? key_text(&endpoint->key).text : "", endpoint->has_key ? "@" : "", endpoint->host,
             endpoint->port);
    return written;
}

struct endpoint_text endpoint_address(const struct endpoint *endpoint)
{
    struct endpoint plain = *endpoint;
    plain.has_key = false;
    return endpoint_text(&plain);
}
