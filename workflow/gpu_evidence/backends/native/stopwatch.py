"""Takes timed samples of variants. `page/player/stopwatch.js` is its twin for the browser."""

from time import perf_counter_ns

from msgspec.structs import replace

from ...program.schema import Call, Json, Variant, ref
from .calls import Calls, Prepared

_QUERIES = "@timestamps"


class Stopwatch:
    """If `batched`, one pair of timestamps encloses the batch; otherwise each pass has a pair.

    All variants share its one query set, as Metal allows only 32 at a time.
    """

    def __init__(self, calls: Calls, stamps: int, batched: bool) -> None:
        self._calls, self._stamps, self._batched = calls, stamps, batched
        self._prepared: dict[int, list[list[Prepared]]] = {}
        if stamps:
            self._queries = calls.device.create_query_set(type="timestamp", count=stamps)
            usage = "QUERY_RESOLVE|COPY_SRC"
            self._resolved = calls.device.create_buffer(size=8 * stamps, usage=usage)

    def prepare(self, variant: Variant) -> list[list[Prepared]]:
        if id(variant) not in self._prepared:
            parts = variant.writes, variant.before, variant.body, variant.after
            self._prepared[id(variant)] = [list(map(self._calls.prepare, part)) for part in parts]
        return self._prepared[id(variant)]

    def forget(self) -> None:
        """For when the objects that the calls use have been replaced."""
        self._prepared.clear()

    def close(self) -> None:
        self.forget()
        self._calls.release([_QUERIES])
        self._queries = None

    def sample(self, variant: Variant, repeats: int) -> list[int]:
        """Encode ns, wait ns, then the raw timestamps."""
        queue = self._calls.device.queue
        writes, script = self._script(variant, repeats)
        self._calls.run(variant.renew + variant.setup)
        queue.on_submitted_work_done_sync()
        writing = 0
        if writes and self._batched and self._stamps:
            # A timestamp does not wait for earlier writes, so they could reach into the span.
            writing = self._finish_writes(writes)
        elif writes:
            script = writes + script

        start = perf_counter_ns()
        for make in script:
            make()
        submitted = perf_counter_ns()
        if not variant.after:
            # wgpu holds writes back until a submission.
            queue.submit([])
        queue.on_submitted_work_done_sync()
        return [writing + submitted - start, perf_counter_ns() - submitted, *self._read_stamps()]

    def _finish_writes(self, writes: list[Prepared]) -> int:
        """Returns the ns that the calls took, without the wait."""
        queue = self._calls.device.queue
        start = perf_counter_ns()
        for make in writes:
            make()
        taken = perf_counter_ns() - start
        queue.submit([])
        queue.on_submitted_work_done_sync()
        return taken

    def _script(self, variant: Variant, repeats: int) -> tuple[list[Prepared], list[Prepared]]:
        """The writes, and the encoding."""
        writes, before, body, after = self.prepare(variant)
        encoding = before + body * repeats + after
        if self._stamps:
            listed = variant.before + variant.body * repeats + variant.after
            self._calls.provide(_QUERIES, self._queries)
            for index, stamping in self._timestamp_writes(listed).items():
                descriptor = listed[index].args[0] | {"timestampWrites": stamping}
                encoding[index] = self._calls.prepare(replace(listed[index], args=[descriptor]))
        return writes * repeats, encoding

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
