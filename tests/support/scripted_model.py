"""A model that follows a script, and the agent client that talks to it. Run inside a new network namespace.

    python scripted_model.py JOB.json RESULT.json

The job names the client's command and the steps. Each request that offers tools gets the next step, and after the
last one a closing text. A step is a tool call, {"tool", "input"}; several at once, {"batch": [...]}; or an early
closing text, {"say": true}. Its optional "user" is a command that is run first, as the user would in another terminal.
The result holds every such request, and the client's output. RESULT.json.ended appears when the script has run out.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8765  # Always free, since the namespace is new.


def calls_of(step, call_id):
    """Each with an id of its own."""
    calls = step.get("batch", [step]) if step and "say" not in step else []
    return [(call, f"{call_id}_{number}") for number, call in enumerate(calls)]


def anthropic_events(step, call_id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "m", "content": []}
    calls = calls_of(step, call_id)
    blocks = [
        (
            {"type": "tool_use", "id": own_id, "name": call["tool"], "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call["input"])},
        )
        for call, own_id in calls
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, (block, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    ending = {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def gemini_events(step, call_id):
    parts = [{"functionCall": {"name": call["tool"], "args": call["input"]}} for call, _ in calls_of(step, call_id)]
    content = {"role": "model", "parts": parts or [{"text": "Done."}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def openai_events(step, call_id):
    items = [
        {"type": "custom_tool_call", "call_id": own_id, "name": call["tool"], "input": call["input"]}
        for call, own_id in calls_of(step, call_id)
    ] or [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]
    return [
        {"type": "response.created", "response": {"id": f"resp_{call_id}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"resp_{call_id}"}},
    ]


def chat_events(step, call_id):
    calls = []
    for index, (call, own_id) in enumerate(calls_of(step, call_id)):
        function = {"name": call["tool"], "arguments": json.dumps(call["input"])}
        calls.append({"index": index, "id": own_id, "type": "function", "function": function})
    delta = {"tool_calls": calls} if calls else {"content": "Done."}
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": "tool_calls" if calls else "stop"}
    return [{"choices": [choice]}, "[DONE]"]


DIALECTS = {
    "/chat/completions": chat_events,
    "/messages": anthropic_events,
    ":streamGenerateContent": gemini_events,
    "/responses": openai_events,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        events_of = next((events for ending, events in DIALECTS.items() if path.endswith(ending)), None)
        if events_of is None:
            self.send_error(404)
            return
        request, step = json.loads(body), None
        requests, steps = self.server.requests, self.server.steps
        if request.get("tools") or events_of is openai_events:
            step = steps[len(requests)] if len(requests) < len(steps) else None
            requests.append(request)
            if step is None:
                self.server.on_end()
        if step and "user" in step:
            subprocess.run(step["user"], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events_of(step, f"call_{len(requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def serve(steps, on_end=lambda: None):
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.steps, server.requests, server.on_end = steps, [], on_end
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def main(job_path, result_path):
    job = json.loads(Path(job_path).read_text())
    subprocess.run([job["ip"], "link", "set", "lo", "up"], check=True)
    server = serve(job["steps"], Path(f"{result_path}.ended").touch)
    # A file and not a pipe, which a process that the client leaves behind would hold open.
    with open(f"{result_path}.log", "w+") as log:
        try:
            code = subprocess.run(
                job["command"], stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=job["timeout"]
            ).returncode
        except subprocess.TimeoutExpired:
            code = "timeout"
        log.seek(0)
        Path(result_path).write_text(json.dumps({"code": code, "output": log.read(), "requests": server.requests}))


if __name__ == "__main__":
    main(*sys.argv[1:])
