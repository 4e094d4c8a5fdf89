"""Usage: slow_hub.py SECONDS INTERFACE...

Passes each frame on to the other interfaces after a delay. Not every kernel has netem.
"""

import collections
import select
import socket
import sys
import time

EVERY_PROTOCOL, SOL_PACKET, PACKET_VNET_HDR = 3, 263, 15


def port_on(name: str) -> socket.socket:
    port = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(EVERY_PROTOCOL))
    # The header carries a frame's pending checksum and segmentation.
    port.setsockopt(SOL_PACKET, PACKET_VNET_HDR, 1)
    port.bind((name, 0))
    return port


delay = float(sys.argv[1])
ports = [port_on(name) for name in sys.argv[2:]]
waiting = collections.deque()
while True:
    timeout = max(waiting[0][0] - time.monotonic(), 0) if waiting else None
    for port in select.select(ports, [], [], timeout)[0]:
        frame, address = port.recvfrom(1 << 17)
        if address[2] != socket.PACKET_OUTGOING:
            waiting.append((time.monotonic() + delay, port, frame))
    while waiting and waiting[0][0] <= time.monotonic():
        _, source, frame = waiting.popleft()
        for port in ports:
            if port is not source:
                port.send(frame)
