"""Runs the real Pi for one prompt against a scripted model on loopback.

A script has one reply for each request: a text, a call `(tool, arguments)`, or a list of calls.
"""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from support import TODAY, needs


class Conversation(NamedTuple):
    requests: list
    events: str

    @property
    def sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

    @property
    def results(self):
        """What the model was told of each call."""
        messages = self.requests[-1]["messages"]
        return [str(message["content"]) for message in messages if message["role"] == "tool"]


def _stream(reply, number):
    batch = [] if isinstance(reply, str) else reply if isinstance(reply, list) else [reply]
    calls = [
        {
            "index": index,
            "id": f"call_{number}_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(batch)
    ]
    delta = {"tool_calls": calls} if calls else {"content": reply}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
    return f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n"


@contextmanager
def scripted_model(script):
    """Yields the server's address, and the growing list of requests."""
    replies, requests = iter(script), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(_stream(next(replies, "done"), len(requests)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


@cache
def _node_version():
    written = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, written.strip("v\n").split(".")[:2]))


def run_pi(project, *script, prompt="Go on.", options=(), cwd="."):
    """Pi gets the project's scratch home, and nothing of this process's environment."""
    for program in ("pi", "node"):
        needs(program)
    if _node_version() < (22, 19):
        pytest.skip("Pi needs Node 22.19 or newer")
    folders = [os.path.dirname(shutil.which(program)) for program in ("node", "git", "sh")]
    environment = {"HOME": str(project.home), "PATH": os.pathsep.join(folders)}
    environment |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
    with scripted_model(script) as (address, requests):
        provider = {"baseUrl": address, "api": "openai-completions", "apiKey": "none"}
        models = {"providers": {"rig": provider | {"models": [{"id": "scripted"}]}}}
        project.write(project.home / ".pi/agent/models.json", json.dumps(models))
        model = ["--provider", "rig", "--model", "scripted", "--mode", "json"]
        done = subprocess.run(
            [shutil.which("pi"), *model, *options, "-p", prompt],
            cwd=project.root / cwd,
            env=environment | {"PI_MEMLINT_TODAY": TODAY},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
    assert done.returncode == 0, done.stderr
    return Conversation(requests, done.stdout)
