"""Takes one timed sample of a variant. `page/player/stopwatch.js` is its twin for the browser."""

from time import perf_counter_ns

from msgspec.structs import replace

from ...program.schema import Call, Json, Variant, ref
from .calls import Calls, Prepared

_QUERIES = "@timestamps"


class Stopwatch:
    """If `batched`, one pair of timestamps encloses the batch; otherwise each pass has a pair."""

    def __init__(self, calls: Calls, variant: Variant, stamps: int, batched: bool) -> None:
        self._calls, self._variant, self._stamps, self._batched = calls, variant, stamps, batched
        self._writes, self._before, self._body, self._after = (
            [calls.prepare(call) for call in part]
            for part in (variant.writes, variant.before, variant.body, variant.after)
        )
        if stamps:
            self._queries = calls.device.create_query_set(type="timestamp", count=stamps)
            usage = "QUERY_RESOLVE|COPY_SRC"
            self._resolved = calls.device.create_buffer(size=8 * stamps, usage=usage)

    def sample(self, repeats: int) -> list[int]:
        """Encode ns, wait ns, then the raw timestamps."""
        queue = self._calls.device.queue
        script = self._writes * repeats + self._encoding(repeats)
        self._calls.run(self._variant.setup)
        queue.on_submitted_work_done_sync()

        start = perf_counter_ns()
        for make in script:
            make()
        submitted = perf_counter_ns()
        if not self._after:
            # wgpu holds writes back until a submission.
            queue.submit([])
        queue.on_submitted_work_done_sync()
        return [submitted - start, perf_counter_ns() - submitted, *self._read_stamps()]

    def _encoding(self, repeats: int) -> list[Prepared]:
        script = self._before + self._body * repeats + self._after
        if not self._stamps:
            return script
        variant = self._variant
        listed = variant.before + variant.body * repeats + variant.after
        self._calls.provide(_QUERIES, self._queries)
        for index, writes in self._timestamp_writes(listed).items():
            descriptor = listed[index].args[0] | {"timestampWrites": writes}
            script[index] = self._calls.prepare(replace(listed[index], args=[descriptor]))
        return script

    def _timestamp_writes(self, listed: list[Call]) -> dict[int, Json]:
        """By the position of the call that begins the pass."""
        passes = [index for index, call in enumerate(listed) if call.method.endswith("Pass")]
        pairs = [(passes[0], passes[-1])] if self._batched else [(at, at) for at in passes]
        writes: dict[int, Json] = {at: {"querySet": ref(_QUERIES)} for pair in pairs for at in pair}
        for number, (first, last) in enumerate(pairs):
            writes[first]["beginningOfPassWriteIndex"] = 2 * number
            writes[last]["endOfPassWriteIndex"] = 2 * number + 1
        return writes

    def _read_stamps(self) -> list[int]:
        if not self._stamps:
            return []
        device = self._calls.device
        encoder = device.create_command_encoder()
        encoder.resolve_query_set(self._queries, 0, self._stamps, self._resolved, 0)
        device.queue.submit([encoder.finish()])
        return list(device.queue.read_buffer(self._resolved).cast("Q"))
