"""A worker that pulls from the queue `reports`. It needs only Python's standard library."""

import json
import os
import sys
import threading
import time
import urllib.error
import urllib.request

QUEUE_URL = os.environ.get("TOCSIN_URL", "http://127.0.0.1:8080") + "/v1/queues/reports/"
API_KEY = os.environ["TOCSIN_API_KEY"]
LEASE_SECONDS = 30


def build_report(payload, stop):
    """The job. A long one should give up once `stop` is set."""
    print("Built the report for", payload["month"], flush=True)


def call(action, **body):
    """Every call is safe to repeat, so it is tried for as long as Tocsin is away."""
    headers = {"Authorization": f"Bearer {API_KEY}", "Content-Type": "application/json"}
    request = urllib.request.Request(QUEUE_URL + action, json.dumps(body).encode(), headers)
    while True:
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.code < 500 and error.code != 429:
                sys.exit(error.read().decode())
        except OSError as error:
            print("Tocsin did not answer:", error, file=sys.stderr)
        time.sleep(1)


def keep_lease(receipts, stop):
    while not stop.wait(LEASE_SECONDS / 4):
        [result] = call("extend", receipts=receipts, leaseSeconds=LEASE_SECONDS)["results"]
        if result["httpStatus"] == 409 or result.get("cancelRequested"):
            stop.set()


while True:
    for job in call("pull", waitSeconds=20, leaseSeconds=LEASE_SECONDS)["items"]:
        receipts, stop = [job["receipt"]], threading.Event()
        threading.Thread(target=keep_lease, args=(receipts, stop), daemon=True).start()
        try:
            build_report(job.get("payload"), stop)
        except Exception as error:
            call("nack", receipts=receipts, error=repr(error))
        else:
            call("ack", receipts=receipts)
        stop.set()
