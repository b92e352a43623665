/* A message and its three parts, on a stream socket. */
#include "analysis/system/channel.h"
#include "analysis/system/pinning.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union control {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
};

void envelope_add_packet(struct envelope *envelope, struct timed_packet packet, const void *bytes)
{
    buffer_append(&envelope->packets, &packet, sizeof packet);
    buffer_append(&envelope->packets, bytes, packet.packet.length);
}

const void *envelope_next_packet(const struct envelope *envelope, size_t *place, struct timed_packet *packet)
{
    if (*place >= envelope->packets.length)
        return NULL;
    const uint8_t *start = envelope->packets.data + *place;
    memcpy(packet, start, sizeof *packet);
    *place += sizeof *packet + packet->packet.length;
    return start + sizeof *packet;
}

const char *envelope_text(struct envelope *envelope)
{
    buffer_append(&envelope->text, "", 1);
    envelope->text.length--;
    return (const char *)envelope->text.data;
}

bool channel_send(int channel, struct envelope *envelope)
{
    static struct buffer whole;
    struct buffer *parts[] = {&envelope->packets, &envelope->body, &envelope->text};
    for (size_t i = 0; i < sizeof parts / sizeof(void *); i++)
        envelope->message.lengths[i] = (uint32_t)parts[i]->length;
    envelope->message.processor = pinning_processor();
    whole.length = 0;
    buffer_append(&whole, &envelope->message, sizeof envelope->message);
    for (size_t i = 0; i < sizeof parts / sizeof(void *); i++) {
        buffer_append(&whole, parts[i]->data, parts[i]->length);
        parts[i]->length = 0;
    }
    for (ssize_t done = 0, count; (size_t)done < whole.length; done += count)
        if ((count = TEMP_FAILURE_RETRY(send(channel, whole.data + done, whole.length - done, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

bool channel_receive(int channel, struct envelope *envelope)
{
    union control control = {0};
    struct iovec room = {&envelope->message, sizeof envelope->message};
    struct msghdr header = {
        .msg_iov = &room, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &header, MSG_WAITALL | MSG_CMSG_CLOEXEC)) != sizeof envelope->message)
        return false;
    envelope->descriptor = -1;
    if (header.msg_controllen)
        memcpy(&envelope->descriptor, CMSG_DATA(&control.header), sizeof(int));
    struct buffer *parts[] = {&envelope->packets, &envelope->body, &envelope->text};
    for (size_t i = 0; i < sizeof parts / sizeof(void *); i++) {
        size_t length = envelope->message.lengths[i];
        parts[i]->length = 0;
        if (length && !descriptor_read_all(channel, buffer_extend(parts[i], length), length))
            return false;
    }
    return true;
}

int channel_fork(int channel)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return -1;
    union control control = {0};
    control.header =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &pair[1], sizeof(int));
    struct iovec order = {&(struct message){ORDER_FORK, .processor = pinning_processor()}, sizeof(struct message)};
    struct msghdr header = {
        .msg_iov = &order, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    bool is_sent = TEMP_FAILURE_RETRY(sendmsg(channel, &header, MSG_NOSIGNAL)) == sizeof(struct message);
    close(pair[1]);
    if (!is_sent)
        close(pair[0]);
    return is_sent ? pair[0] : -1;
}
