/* Lines of headers, an empty one, and as many bytes of JSON as Content-Length says. */
#include "base/bytes.h"
#include "debugger/dap/adapter.h"
#include "debugger/dap/requests.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LONGEST_HEADER = 256, LARGEST_REQUEST_BYTES = 16 << 20 };

static json_int_t last_number;

bool dap_has_request(void)
{
    return last_number && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0;
}

/* Byte by byte, so that poll sees all that has not been taken. */
static bool read_line(char line[LONGEST_HEADER])
{
    for (size_t length = 0; length < LONGEST_HEADER && descriptor_read_all(STDIN_FILENO, line + length, 1);)
        if (line[length] == '\n') {
            line[length] = '\0';
            return true;
        } else {
            length += line[length] != '\r';
        }
    return false;
}

json_t *dap_receive(void)
{
    static const char header[] = "Content-Length:";
    char line[LONGEST_HEADER];
    size_t length = 0;
    bool has_line;
    while ((has_line = read_line(line)) && *line)
        length = strncasecmp(line, header, strlen(header)) == 0 ? strtoul(line + strlen(header), NULL, 10) : length;
    LOCAL_BUFFER(content);
    if (!has_line || !length || length > LARGEST_REQUEST_BYTES ||
        !descriptor_read_all(STDIN_FILENO, buffer_extend(&content, length), length))
        return NULL;
    return json_loadb((const char *)content.data, length, JSON_ALLOW_NUL, NULL) ?: json_object();
}

void dap_send(json_t *message)
{
    json_object_set_new(message, "seq", json_integer(++last_number));
    char *text = problem_require_memory(json_dumps(message, JSON_COMPACT));
    printf("Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    fflush(stdout);
    free(text);
    json_decref(message);
}

void dap_send_event(const char *name, json_t *body)
{
    dap_send(json_pack("{ss ss so}", "type", "event", "event", name, "body", body));
}
