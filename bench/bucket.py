"""The part that builds from a bucket, on a SeaweedFS server that it starts on loopback."""

import filecmp
import json
import struct
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmark import ROOT, Benchmark, show
from timing import sitegen

sys.path.append(str(ROOT / "tests"))

from remote_helpers import Proxy, s3_client, s3_environment, s3_server

_WEIGHTS_BYTES = 1_000_000


def bucket(bench: Benchmark) -> None:
    """Builds the sweep twice through a proxy that counts the bytes."""
    runs = bench.runs("sweep")
    states = {state: state.stat().st_size for state in runs.rglob("trainer_state.json")}
    needed = sum(states.values())  # an earlier state may hold a branch that a resume abandoned
    with tempfile.TemporaryDirectory(dir=bench.work) as folder, s3_server(Path(folder)) as port:
        client, proxy, weights = s3_client(port), Proxy(port), _weights()
        client.mkdir("bucket")
        keys = {f"bucket/sweep/{state.parent.relative_to(runs)}": state for state in states}
        client.pipe(
            {f"{key}/{state.name}": state.read_bytes() for key, state in keys.items()}, batch_size=8
        )
        client.pipe({f"{key}/model.safetensors": weights for key in keys}, batch_size=8)
        stored = needed + len(keys) * len(weights)
        print(
            f"The bucket has {stored / 1e6:,.0f} MB. The logs needed have {needed / 1e6:,.1f} MB."
        )
        timer = replace(bench.timer, environment=s3_environment(proxy.server_port))
        timer.empty()
        for which, target in (("first", "1.2"), ("second", "next to 0")):
            proxy.reset()
            cost = timer.once(sitegen("build", "s3://bucket/sweep", "--strict"))
            moved = f"{proxy.sent() / 1e6:,.1f} MB in {len(proxy.requests):,} requests"
            ratio = f"{proxy.sent() / needed:.3f} times the logs needed"
            show(f"{which} build from the bucket", cost, moved, ratio, f"target {target}")
    timer.output(sitegen("build", runs, "-o", "local"))
    points = [path.relative_to(bench.site) for path in bench.site.rglob("metrics.parquet")]
    assert len(filecmp.cmpfiles(bench.site, timer.scratch / "local", points, False)[0]) == 200


def _weights() -> bytes:
    tensor = {"dtype": "U8", "shape": [_WEIGHTS_BYTES], "data_offsets": [0, _WEIGHTS_BYTES]}
    header = json.dumps({"weight": tensor}).encode()
    return struct.pack("<Q", len(header)) + header + bytes(_WEIGHTS_BYTES)
