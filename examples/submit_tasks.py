"""Has a router's workers add up some lists, all at once.

brood router &
brood worker http://localhost:8080 &
python examples/submit_tasks.py http://localhost:8080
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.request import Request, urlopen

HEADERS = {"Authorization": f"Bearer {os.environ.get('BROOD_TOKEN', '')}", "Prefer": "wait=60"}


def call(path: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(sys.argv[1] + path, data, HEADERS)) as response:
        return json.load(response)


def summation(terms: list[int]) -> Any:
    task = call("/v1/tasks", {"type": "summation", "payload": terms})
    while "result" not in task and "error" not in task:
        task = call(f"/v1/tasks/{task['id']}")
    return task.get("result", task.get("error"))


lists = [[42, 1337], *([n, n * n] for n in range(9))]
with ThreadPoolExecutor(len(lists)) as pool:
    for terms, total in zip(lists, pool.map(summation, lists), strict=True):
        print(terms, "gives", total)
