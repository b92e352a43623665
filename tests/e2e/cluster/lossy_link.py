"""Two network interfaces, `near` and `far`, joined by a cable that loses packets. Not every kernel has netem.

It takes commands on standard input, and answers each with a line once it has taken effect:

    cut N     after N more bytes, let nothing through
    mend      let packets through again; the answer is how many have been lost by chance
"""

import fcntl
import os
import random
import select
import struct
from contextlib import suppress
from math import inf

LOSS = 0.02
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x1, 0x1000


def create_interface(name: str) -> int:
    descriptor = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(descriptor, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
    return descriptor


def relay() -> None:
    near, far = create_interface("near"), create_interface("far")
    chance, lost, bytes_left = random.Random(1), 0, inf
    print("ready", flush=True)
    while True:
        for source in select.select([0, near, far], [], [])[0]:
            data = os.read(source, 1 << 16)
            if source == 0:
                if not data:
                    return
                bytes_left = int(data.split()[1]) if data.startswith(b"cut") else inf
                if bytes_left == inf:
                    print(lost, flush=True)
            elif bytes_left > 0 and chance.random() < LOSS:
                lost += 1
            elif bytes_left > 0:
                with suppress(OSError):  # the other interface is not up yet
                    os.write(near + far - source, data)
                if (bytes_left := bytes_left - len(data)) <= 0:
                    print("cut", flush=True)


if __name__ == "__main__":
    relay()
