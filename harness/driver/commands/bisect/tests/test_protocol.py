"""Usage: test_protocol.py QEMU. Bisecting pairs today's driver with the runners of the past.

The bytes here were recorded under protocol version 1. Never update them: add later ones.
"""

import shlex
import struct
import subprocess
import sys
import unittest

from support import RUNNER, DriverTest

QEMU = sys.argv.pop(1)
CASE = "floor type=f32 shape=2 in=-0.5,2.5"

# One kernel, `old`, for floor on f32, with tolerance=loose and slack=16.
HELLO = bytes.fromhex("""
    895457434b0d0a1a 01000000b0000000 0100000004000000 0100000000000000
    0200000004000000 0000000000000000 030000000b000000 6763632031322e32
    2e30000000000000 0400000004000000 6f6c640000000000 0500000006000000
    666c6f6f72000000 0600000001000000 0000000000000000 130000000c000000
    0100000000000000 0700000000000000 0700000010000000 746f6c6572616e63
    65006c6f6f736500 070000000e000000 736c61636b000000 0000000030400000
""")
# The output -1, 2.
RESULT = bytes.fromhex("""
    895457434b0d0a1a 0300000028000000 100000000c000000 0000000000000000
    0000000000000000 0d00000008000000 000080bf00000040
""")
TENSOR = bytes.fromhex("00000000 01000000" + "00" * 8 + "02" + "00" * 47 + "04" + "00" * 47)
DATA = bytes.fromhex("000000bf00002040")
OP, KERNELS, ACTION, PARAMETER, DESCRIPTION, VALUES, PLACEMENT = 5, 8, 9, 10, 11, 13, 14
OUTCOME, DETAIL = 16, 18
PASSED, SKIPPED = 0, 1

# Answers every request with the same result, and keeps the last one.
REPLAYER = """
import pathlib, sys
hello, result, kept = map(pathlib.Path, sys.argv[1:])
with open(1, "wb", buffering=0) as out:
    out.write(hello.read_bytes())
    while header := sys.stdin.buffer.read(16):
        kept.write_bytes(header + sys.stdin.buffer.read(int.from_bytes(header[12:], "little")))
        out.write(result.read_bytes())
"""


def record(tag, payload, index=0):
    return struct.pack("<HHI", tag, index, len(payload)) + payload + bytes(-len(payload) % 8)


def frame(kind, records):
    return HELLO[:8] + struct.pack("<II", kind, len(records)) + records


def frames(data):
    """The records of each frame, as (tag, index, payload)."""
    while data:
        end = 16 + struct.unpack_from("<I", data, 12)[0]
        rest, data, records = data[16:end], data[end:], []
        while rest:
            tag, index, length = struct.unpack_from("<HHI", rest)
            records.append((tag, index, rest[8:][:length]))
            rest = rest[8:][length + -length % 8:]
        yield records


class OldRunner(DriverTest):
    def replay(self, status, case, hello=HELLO, result=RESULT):
        paths = [self.folder / name for name in ("hello", "result", "request")]
        paths[0].write_bytes(hello)
        paths[1].write_bytes(result)
        command = shlex.join([sys.executable, "-c", REPLAYER, *map(str, paths)])
        return self.report(status, "replay", "--exec", command, "--no-shrink", case)

    def sent(self):
        [records] = frames((self.folder / "request").read_bytes())
        return records

    def test_its_results_are_judged(self):
        self.assertEqual(self.replay(0, CASE)["passed"], 1)
        [finding] = self.replay(1, "floor type=f32 shape=2 in=-0.5,3.5")["findings"]
        self.assertEqual((finding["kernel"], finding["kind"]), ("old", "value"))

    def test_it_gets_only_records_that_it_knows(self):
        self.replay(0, CASE)
        sent = self.sent()
        self.assertEqual(sent.pop(1)[:2], (ACTION, 0))
        expected = [(KERNELS, 0, bytes(4)), (OP, 0, b"floor\0"), (DESCRIPTION, 0, TENSOR)]
        self.assertEqual(sent, [*expected, (VALUES, 0, DATA), (DESCRIPTION, 3, TENSOR)])

    def test_defaults_are_not_sent(self):
        hello = frame(1, HELLO[16:].replace(record(OP, b"floor\0"), record(OP, b"pool2d\0")))
        case = "pool2d type=f32 shape=1x1x1x2 in=-1,2 mode=max layout=nhwc window=1x1"
        self.replay(0, f"{case} stride=1x1 round=floor nan=ignore", hello)
        keys = {payload.split(b"\0")[0] for tag, _, payload in self.sent() if tag == PARAMETER}
        self.assertEqual(keys - {b"mode", b"layout", b"window"}, {b"nan"})

    def test_unknown_records_from_a_runner_are_ignored(self):
        news = record(999, b"news")
        self.replay(0, CASE, frame(1, HELLO[16:] + news), frame(3, RESULT[16:] + news))


class NewDriver(unittest.TestCase):
    def converse(self, requests):
        output = subprocess.run([QEMU, RUNNER], input=requests, stdout=subprocess.PIPE, check=True)
        return list(frames(output.stdout))

    def test_a_runner_declines_what_it_does_not_know_and_carries_on(self):
        [hello] = self.converse(b"")
        floor = [payload for tag, _, payload in hello if tag == OP].index(b"floor\0")

        def request(extra=b"", op=b"floor\0", action=0, tensor=TENSOR):
            head = record(KERNELS, struct.pack("<I", floor))
            head += record(ACTION, struct.pack("<IIdQ", action, 0, 10, 0)) + record(OP, op)
            tensors = record(DESCRIPTION, tensor) + record(VALUES, DATA)
            return frame(2, head + tensors + record(DESCRIPTION, tensor, 3) + extra)

        unknown = {
            "op": request(op=b"teleport\0"),
            "key": request(record(PARAMETER, b"colour\0red\0")),
            "value": request(record(PARAMETER, b"mode\0median\0"), op=b"pool2d\0"),
            "placement": request(record(PLACEMENT, b"in_place\0sideways\0")),
            "tag": request(record(999, b"news")),
            "action": request(action=999),
            "type": request(tensor=b"\x63" + TENSOR[1:]),
        }
        _, *declined, last = self.converse(b"".join(unknown.values()) + request())
        self.assertEqual(len(declined), len(unknown))
        for what, records in zip(unknown, declined):
            with self.subTest(what):
                answer = {tag: payload for tag, _, payload in records}
                self.assertEqual(struct.unpack_from("<II", answer[OUTCOME]), (floor, SKIPPED))
                self.assertIn(b"does not know", answer[DETAIL])
        self.assertEqual(struct.unpack_from("<II", last[0][2]), (floor, PASSED))
        self.assertIn((VALUES, 0, RESULT[-8:]), last)


if __name__ == "__main__":
    unittest.main()
