"""The life of tasks, which is the same with every store. test_router.py runs on each too."""

import random
import time
from collections import Counter

import pytest

from tests.system.harness import until

pytestmark = pytest.mark.usefixtures("each_store")


def submit_many(router, count, **options):
    tasks = [{"type": "test", "payload": options.get("group"), **options}] * count
    return router.ok("POST", "/v1/tasks", tasks)


def test_tasks_and_results_survive_a_kill(lab, router):
    lab.worker(router)
    done = router.ended(router.submit({"echo": 1}))
    waiting = router.submit(2, type="other", key="k")
    router.program.kill()
    router = lab.router()
    assert router.task(done["id"]) == done
    assert router.task(waiting)["state"] == "queued"
    assert router.submit(2, type="other", key="k") == waiting


def test_a_running_task_keeps_its_lease_through_a_restart(lab, quick_router):
    router = quick_router
    lab.worker(router, slots=2)
    id = router.submit({"mark": "runs", "gate": "go"})
    until((lab.folder / "runs").exists)
    router.program.kill()
    time.sleep(3)
    router = lab.router("--heartbeat-timeout=3", port=router.port)
    assert router.task(id, wait=4)["state"] == "running"
    (lab.folder / "go").touch()
    assert router.ended(id)["state"] == "done"
    assert len((lab.folder / "runs").read_text().split()) == 1


def test_ended_tasks_and_unused_blobs_expire(lab):
    router = lab.router("--retention", 1)
    used, unused = router.put_blob(b"used"), router.put_blob(b"unused")
    waiting = router.submit(1, blobs=[used])
    ended = router.submit(1, key="k")
    router.ok("DELETE", f"/v1/tasks/{ended}")
    until(lambda: router.call("GET", f"/v1/tasks/{ended}").status == 404)
    # Looking for a blob counts as a use, so each look comes after it has had time to go.
    until(lambda: time.sleep(2) or router.call("HEAD", f"/v1/blobs/{unused}").status == 404)
    assert router.call("GET", f"/v1/blobs/{used}").body == b"used"
    assert router.task(waiting)["state"] == "queued"
    assert router.submit(1, key="k") != ended


def test_random_reports_and_cancels_agree_with_a_model(lab):
    router, dice = lab.router(), random.Random(1)
    line, leases, expected = [], [], {}
    for step in range(300):
        action = dice.choice(["submit", "lease", "lease", "report", "report", "report", "cancel"])
        if action == "submit":
            id = router.submit(step, max_attempts=2)
            expected[step] = {"id": id, "type": "test", "state": "queued", "attempts": 0}
            line.append((step, step))
        elif action == "lease":
            taken = router.lease()
            assert [lease["payload"] for lease in taken] == [task for _, task in sorted(line)[:1]]
            for lease in taken:
                line.remove(place := min(line))
                expected[lease["payload"]]["state"] = "running"
                leases.append(lease | {"place": place, "holds": True})
        elif action == "report" and leases:
            lease = dice.choice(leases[-4:])
            task = expected[lease["payload"]]
            outcome = dice.choice([{"result": step}, {"error": "a\0b"}, {"hand_back": True}])
            holds = lease["holds"] and task["state"] == "running"
            assert router.report(lease, **outcome) == holds
            lease["holds"] = False
            task["attempts"] += holds and "hand_back" not in outcome
            if holds and ("result" in outcome or task["attempts"] == 2):
                task |= outcome | {"state": "done" if "result" in outcome else "failed"}
            elif holds:
                task["state"] = "queued"
                line.append(lease["place"] if "hand_back" in outcome else (step, lease["payload"]))
        elif action == "cancel" and expected:
            number, task = dice.choice(list(expected.items()))
            if task["state"] in ("queued", "running"):
                task |= {"state": "cancelled", "error": "the task was cancelled"}
                line = [place for place in line if place[1] != number]
            assert router.ok("DELETE", f"/v1/tasks/{task['id']}") == task
    assert [router.task(task["id"]) for task in expected.values()] == list(expected.values())
    assert {"done", "failed", "cancelled"} <= {task["state"] for task in expected.values()}


def test_a_silent_workers_lease_is_lost_until_the_task_fails(lab):
    router = lab.router("--heartbeat-timeout=0.5", "--max-lost-leases=2")
    id = router.submit(1)
    [first], [second] = router.lease(), router.lease(wait=60)
    assert not router.report(first, result="late")
    assert "lost 2 times" in router.ended(id)["error"]
    lost = router.ok("POST", "/v1/heartbeats", {"leases": [second["lease"]]})["lost"]
    assert lost == [second["lease"]]


def test_a_task_past_its_timeout_costs_an_attempt(lab):
    router = lab.router()
    id = router.submit(1, timeout_s=0.1, max_attempts=1)
    router.lease()
    task = router.ended(id)
    assert (task["attempts"], task["error"]) == (1, "the task ran past its timeout of 0.1 s")


def test_a_full_queue_refuses_new_tasks_but_finds_known_keys(lab):
    router = lab.router("--max-tasks=2")
    first, _ = router.submit(1, key="k"), router.submit(2)
    assert router.call("POST", "/v1/tasks", {"type": "test", "payload": 3}).status == 503
    assert router.submit(1, key="k") == first
    router.ok("DELETE", f"/v1/tasks/{first}")
    assert router.task(router.submit(3))["state"] == "queued"


def test_a_group_with_a_long_queue_does_not_starve_one_with_ten_tasks(lab):
    router = lab.router()
    for _ in range(2):
        submit_many(router, 10_000, group="large")
    router.lease(4)
    submit_many(router, 10, group="small")
    assert [router.lease()[0]["payload"] for _ in range(4)] == ["small"] * 4
    assert Counter(lease["payload"] for lease in router.lease(12)) == {"small": 6, "large": 6}


def test_tasks_wait_in_at_most_a_thousand_groups(lab):
    router = lab.router()
    router.ok(
        "POST", "/v1/tasks", [{"type": "a", "payload": 1, "group": f"{n}"} for n in range(1000)]
    )
    one_more = {"type": "a", "payload": 1, "group": "more", "key": "k"}
    until(lambda: router.call("POST", "/v1/tasks", one_more).status == 503)


def test_a_task_with_a_version_goes_only_to_that_minor_version_or_to_none(lab):
    router = lab.router()
    for _ in range(4):
        router.submit({}, needs={"version": "1000.2.1"})
    for other in ("0.4.0", "1000.1.9", "1000.20.0", "1001.2.0"):
        assert not router.lease(version=other)
    assert "producer is brood 1000.2, but" in lab.run("status", router.url).out
    assert router.lease(version="1000.2.7")
    assert router.lease(version="0.4.0", unversioned=["test"])
    assert router.lease()
    assert router.ok("GET", "/task/get?taskType=test", Prefer="wait=5")
    bad = {"type": "test", "payload": 1, "needs": {"version": "new"}}
    assert "like" in router.call("POST", "/v1/tasks", bad).json["detail"]
