"""A loopback server for real SDKs. It sends `server.response`, in the format of tests/data/ladder_sdk_cases.json."""

import json
import struct
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import botocore.config
import botocore.session
import pytest


def make_bedrock_client(url):
    return botocore.session.Session().create_client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url=url,
        aws_access_key_id="unused",
        aws_secret_access_key="unused",
        config=botocore.config.Config(retries={"total_max_attempts": 1}, defaults_mode="legacy"),
    )


def encode_frame(event):
    """Returns one message of an AWS event stream. `event` has one key, which is its type."""
    [(event_type, members)] = event.items()
    kind = "exception" if event_type.endswith("Exception") else "event"
    fields = {":message-type": kind, f":{kind}-type": event_type, ":content-type": "application/json"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in fields.items()
    )
    payload = json.dumps(members).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


def encode_body(response):
    """Returns the content type and the bytes."""
    match response:
        case {"events": events}:
            names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
            text = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
            return "text/event-stream", text.encode()
        case {"lines": lines}:
            return "application/x-ndjson", "".join(json.dumps(line) + "\n" for line in lines).encode()
        case {"exception_frame": exception_type}:
            return encode_body({"frames": [{exception_type: {"message": "Failed."}}]})
        case {"frames": frames}:
            return "application/vnd.amazon.eventstream", b"".join(map(encode_frame, frames))
        case {"body": str(text)}:
            return "text/html", text.encode()
        case {"body": body}:
            return "application/json", json.dumps(body).encode()
    return None, b""


class MockProviderHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        response = self.server.response
        self.server.request_count += 1
        content_type, body = encode_body(response)
        if content_type is None:
            return
        if response.get("keep_open"):
            self.send_unfinished_body(content_type, body)
            return
        self.send_response(response.get("status", 200))
        # A length that the body never reaches makes the close a lost connection.
        length = len(body) + response.get("disconnect", False)
        headers = {"Content-Type": content_type, "Content-Length": str(length), **response.get("headers", {})}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def send_unfinished_body(self, content_type, body):
        """Sets `server.client_closed` if the client closes the connection while the response is open."""
        self.protocol_version = "HTTP/1.1"
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(body), body))
        self.connection.settimeout(20)
        with suppress(TimeoutError):
            with suppress(ConnectionResetError):
                self.rfile.read()
            self.server.client_closed.set()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with ThreadingHTTPServer(("127.0.0.1", 0), MockProviderHandler) as mock:
        mock.request_count, mock.client_closed = 0, threading.Event()
        mock.url = f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()
