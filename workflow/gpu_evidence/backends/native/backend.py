"""Measures a whole plan in wgpu."""

import zlib
from pathlib import Path

import msgspec

from ...evidence.arrays import Arrays
from ...evidence.record import CaseRecord, Record
from .adapters import NativeAdapter
from .player import Player
from .resources import CANVAS_FORMAT


def measure_natively(page: Path, adapter: NativeAdapter) -> tuple[Record, Arrays]:
    plan = msgspec.json.decode((page / "plan.json").read_bytes())
    cases = [
        CaseRecord(
            c["name"], c["control"], c["optional"], adapter.lacks(c["features"], c["limits"])
        )
        for c in plan["cases"]
    ]
    possible = [c for c, saved in zip(plan["cases"], cases, strict=True) if not saved.unsupported]
    features = {feature for case in possible for feature in case["features"]}
    # In sorted order the largest value of each limit comes last and wins.
    limits = dict(sorted(limit for case in possible for limit in case["limits"].items()))
    data = zlib.decompress((page / "data.bin").read_bytes())
    player = Player(adapter, features, limits, plan["resources"], data)

    arrays: Arrays = {}
    for case, saved in zip(plan["cases"], cases, strict=True):
        if not saved.unsupported:
            for name, array in player.play(case["steps"], saved).items():
                arrays[f"{saved.name}/{name}"] = array
        player.resources.release(case["release"])
    record = Record(
        experiment=plan["experiment"],
        sources=plan["sources"],
        scale=plan["scale"],
        backend="wgpu",
        adapter=adapter.identity,
        versions={"driver": adapter.driver},
        features=player.features,
        limits=limits,
        timestamp_period_ns=player.period_ns,
        canvas_format=CANVAS_FORMAT,
        cases=cases,
    )
    return record, arrays
