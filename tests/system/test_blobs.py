"""A blob that is damaged, in a worker's cache or in a router's store, reaches no evaluator."""

import hashlib
import http.client
import random
import resource

import pytest

from tests.system.harness import until
from tests.system.postgres import run_sql


def read_by_worker(router, hash, **payload):
    return router.ended(router.submit({"blob": hash, **payload}, blobs=[hash]))


def downloads(router):
    metrics = router.call("GET", "/metrics").body.decode()
    return int(metrics.split("\nbrood_blobs_sent_total ")[1].split()[0])


def test_a_cached_blob_that_changed_is_fetched_again_for_a_new_evaluator(lab, router):
    worker = lab.worker(router, "test")
    hash = router.put_blob(b"good")
    assert read_by_worker(router, hash, mark="runs")["result"] == "good"
    cached = lab.folder / "cache/brood" / hash
    cached.write_text("evil")
    task = read_by_worker(router, hash, mark="runs")
    assert (task["result"], task["attempts"]) == ("good", 1)
    assert len(set((lab.folder / "runs").read_text().split())) == 2
    assert f"{cached} has changed on disk" in worker.log

    worker.stop()
    cached.write_text("")
    lab.worker(router, "test")
    assert read_by_worker(router, hash)["result"] == "good"


def test_a_result_from_a_blob_that_changed_meanwhile_does_not_count(lab, router):
    lab.worker(router, "test")
    hash = router.put_blob(b"good")
    id = router.submit({"blob": hash, "mark": "runs", "gate": "go"}, blobs=[hash])
    until((lab.folder / "runs").exists)
    (lab.folder / "cache/brood" / hash).write_text("evil")
    (lab.folder / "go").touch()
    assert router.ended(id)["result"] == "good"


def test_workers_that_share_a_cache_fetch_each_of_many_blobs_once(lab, router):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    hashes = [router.put_blob(str(number).encode()) for number in range(300)]
    ids = [router.submit({"blob": hashes[number]}, blobs=hashes) for number in range(12)]
    for _ in range(2):
        lab.worker(router, "test", slots=2, preexec_fn=few_descriptors)
    assert [router.ended(id)["result"] for id in ids] == [str(number) for number in range(12)]
    assert downloads(router) == 300
    too_many = {"type": "test", "payload": 1, "blobs": hashes * 7}
    assert "at most 2000" in router.call("POST", "/v1/tasks", too_many).json["detail"]


def damage_in_store(lab, hash):
    if lab.store:
        blob = f"SELECT id FROM brood.blobs WHERE hash = '{hash}'"
        flipped = "set_byte(bytes, 0, get_byte(bytes, 0) # 1)"
        run_sql(lab.store, f"UPDATE brood.pieces SET bytes = {flipped} WHERE blob = ({blob})")
    else:
        with (lab.folder / "brood-router.db.blobs" / hash).open("r+b") as file:
            file.write(b"!")


@pytest.mark.usefixtures("each_store")
def test_a_blob_damaged_in_the_store_is_named_and_can_be_uploaded_again(lab):
    router = lab.router()
    lab.worker(router, "test")
    small, large = b"small", random.Random(1).randbytes(4 << 20)
    for blob in (small, large):
        damage_in_store(lab, router.put_blob(blob))

    path = f"/v1/blobs/{hashlib.sha256(large).hexdigest()}"
    with pytest.raises(http.client.IncompleteRead):
        router.call("GET", path)
    assert "is damaged" in router.call("GET", path).json["detail"]
    assert router.call("HEAD", path).status == 404
    router.put_blob(large)
    assert router.call("GET", path).body == large

    hash = hashlib.sha256(small).hexdigest()
    for text in (read_by_worker(router, hash)["error"], router.program.log):
        assert f"blob {hash} is damaged in the router's store" in text
    if not lab.store:
        assert (lab.folder / f"brood-router.db.blobs/{hash}.damaged").read_text() == "!mall"
    assert read_by_worker(router, router.put_blob(small))["result"] == "small"
