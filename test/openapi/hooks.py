"""Makes two in three random bodies name one allowed target and one time, so that they get past
validation. The OpenAPI document gives those two rules in words only."""

import os
import zlib

import schemathesis

RIVALS = [("delaySeconds", "fireAt", 0), ("everySeconds", "cron", 3600)]


def mend(body, path):
    body.pop("kafka", None)
    body["callbackUrl"] = os.environ["RECEIVER"]
    field, rival, value = RIVALS["schedules" in path]
    for name in (rival, "timezone", "startAt", "endAt"):
        body.pop(name, None)
    if "{name}" in path:
        body.pop("name", None)
    body[field] = value


@schemathesis.hook
def before_call(ctx, case, kwargs):
    path, body = case.operation.path, case.body
    if not isinstance(body, dict) or zlib.crc32(ascii(body).encode()) % 3 == 0:
        return
    if path.endswith("/batch"):
        items = body.get(path.split("/")[2])
        for item in items if isinstance(items, list) else []:
            if isinstance(item, dict):
                mend(item, path)
    elif path == "/v1/triggers" or path.endswith(("{key}", "{id}", "schedules/{name}")):
        if "/admin/" not in path:
            mend(body, path)
