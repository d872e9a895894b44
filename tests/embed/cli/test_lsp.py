"""Malformed input and the life cycle of `gatelang lsp`. tests/tooling/editors tests the language features."""

import json
import subprocess

from harness import PROGRAM, TIMEOUT, CommandTest, as_bytes


def make_frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(as_bytes(body)), as_bytes(body))


def make_message(method, params=None, **members):
    return make_frame({"jsonrpc": "2.0", "method": method, "params": params, **members})


def parse_messages(stream):
    messages = []
    while stream:
        header, stream = stream.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        messages.append(json.loads(stream[:length]))
        stream = stream[length:]
    return messages


def get_outcome(reply):
    """Returns the code of an error, the method of a notification, or the result of a response."""
    return reply["error"]["code"] if "error" in reply else reply.get("method", reply.get("result"))


START = make_message("initialize", {}, id=0)
STOP = make_message("shutdown", id="last") + make_message("exit")
DOCUMENT = {"uri": "untitled:a"}
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS, NOT_INITIALIZED = -32700, -32600, -32601, -32602, -32002


class Lsp(CommandTest):
    def exchange(self, stream, status=0):
        return parse_messages(self.gatelang("lsp", stdin=stream, status=status).out.encode())

    def test_continues_after_a_malformed_message(self):
        cases = [
            (b"Content-Type: text/plain\r\n\r\n{}", PARSE_ERROR),
            (b"Content-Length: -1\r\n\r\n{}", PARSE_ERROR),
            (b"Content-Length: 2x\r\n\r\n{}", PARSE_ERROR),
            (b"Content-Length:\r\n\r\n", PARSE_ERROR),
            (b"Content-Length: 33554433\r\n\r\n" + b"x" * 3_000_000, PARSE_ERROR),
            (b"Content-Length: " + b"9" * 40 + b"\r\n\r\n{}", PARSE_ERROR),
            (make_frame(b""), PARSE_ERROR),
            (make_frame(b'{"id": 1,'), PARSE_ERROR),
            (make_frame(b'{"method": "\xff"}'), PARSE_ERROR),
            (make_frame(b"[" * 100_000), PARSE_ERROR),
            (make_frame([]), INVALID_REQUEST),
            (make_frame({"id": 1, "method": 2}), INVALID_REQUEST),
            (make_message("shutdown", id={}), INVALID_REQUEST),
            (START, INVALID_REQUEST),
            (make_message("textDocument/rename", id=1), NO_METHOD),
            (make_message("textDocument/hover", [], id=1), INVALID_PARAMS),
            (make_message("textDocument/documentSymbol", {"textDocument": DOCUMENT}, id=1), INVALID_PARAMS),
            (make_message("textDocument/didOpen", {"textDocument": DOCUMENT}), "window/logMessage"),
        ]
        for stream, expected in cases:
            with self.subTest(stream[:60]):
                replies = self.exchange(START + stream + STOP)
                self.assertEqual([get_outcome(reply) for reply in replies[1:]], [expected, None])
                self.assertEqual(replies[-1]["id"], "last")

    def test_accepts_other_headers_and_ignores_unknown_notifications(self):
        with_extra_headers = START.replace(b"Content-Length: ", b"\r\nContent-Type: a\ncontent-length:")
        replies = self.exchange(with_extra_headers + make_message("$/cancelRequest", {"id": 0}) + STOP)
        self.assertEqual([reply["id"] for reply in replies if "result" in reply], [0, "last"])
        self.assertEqual(len(replies), 2)

    def test_a_message_may_arrive_one_byte_at_a_time(self):
        with subprocess.Popen([PROGRAM, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
            for byte in START + STOP:
                server.stdin.write(bytes([byte]))
            self.assertEqual(parse_messages(server.communicate(timeout=TIMEOUT)[0]), self.exchange(START + STOP))

    def test_life_cycle(self):
        early_and_late = (
            make_message("shutdown", id=1) + START + make_message("shutdown", id=2) + make_message("shutdown", id=3)
        )
        outcomes = [get_outcome(reply) for reply in self.exchange(early_and_late)]
        self.assertEqual([outcomes[0], *outcomes[2:]], [NOT_INITIALIZED, None, INVALID_REQUEST])
        self.assertEqual(len(self.exchange(START + make_message("exit") + STOP, status=1)), 1)
        self.assertEqual(len(self.exchange(START + STOP[:30], status=1)), 1)

    def test_positions_outside_the_text_and_texts_past_a_limit(self):
        for text, expected_message in [
            ("set A { a }" + " " * (5 << 20), "longer than"),
            ("const A = " + "(" * 9999, "deep"),
        ]:
            stream = START + make_message("textDocument/didOpen", {"textDocument": {**DOCUMENT, "text": text}})
            for line in [0, 2**40, -1]:
                params = {"textDocument": DOCUMENT, "position": {"line": line, "character": 2**40}}
                stream += make_message("textDocument/hover", params, id=1) + make_message(
                    "textDocument/completion", params, id=2
                )
            replies = self.exchange(stream, status=1)[1:]
            codes = [reply.get("error", {}).get("code") for reply in replies if "id" in reply]
            self.assertEqual(codes, [None] * 4 + [INVALID_PARAMS] * 2)
            (published,) = [reply["params"]["diagnostics"] for reply in replies if "method" in reply]
            self.assertIn(expected_message, published[0]["message"])
