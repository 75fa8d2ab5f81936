"""Takes one timed sample of a variant."""

from time import perf_counter_ns

from ...program.objects import Json
from .encoding import prepare, prepare_write, submit
from .resources import Resources


class Stopwatch:
    """With `span`, one pair of timestamps encloses the batch; otherwise each pass has a pair."""

    def __init__(self, resources: Resources, variant: Json, stamps: int, span: bool) -> None:
        self._resources, self._variant, self._stamps, self._span = resources, variant, stamps, span
        self._writes = [prepare_write(resources, write) for write in variant["writes"]]
        self._open, self._body, self._close = (
            [prepare(resources, command) for command in variant[part]]
            for part in ("open", "body", "close")
        )
        if stamps:
            device = resources.device
            self._queries = device.create_query_set(type="timestamp", count=stamps)
            self._resolved = device.create_buffer(size=8 * stamps, usage="QUERY_RESOLVE|COPY_SRC")

    def sample(self, repeats: int) -> list[int]:
        """Encode ns, wait ns, then the raw timestamps."""
        device, writes = self._resources.device, self._writes * repeats
        commands = self._open + self._body * repeats + self._close
        script = list(zip(commands, self._timestamp_writes(len(commands)), strict=True))
        submit(self._resources, self._variant["setup"])
        device.queue.on_submitted_work_done_sync()

        start = perf_counter_ns()
        for write in writes:
            write()
        if script:
            encoder = device.create_command_encoder()
            for encode, timestamps in script:
                encode(encoder, timestamps)
            device.queue.submit([encoder.finish()])
        submitted = perf_counter_ns()
        if not script:
            device.queue.submit([])
        device.queue.on_submitted_work_done_sync()
        return [submitted - start, perf_counter_ns() - submitted, *self._read_stamps()]

    def _timestamp_writes(self, count: int) -> list[Json | None]:
        if not self._stamps:
            return [None] * count
        body = enumerate(self._variant["body"])
        passes = [index for index, command in body if command["type"] in ("compute", "render")]
        pairs = [(0, count - 1)] if self._span else [(index, index) for index in passes]
        writes: dict[int, Json] = {}
        for number, pair in enumerate(pairs):
            for offset, edge in enumerate(("beginning", "end")):
                entry = writes.setdefault(pair[offset], {"query_set": self._queries})
                entry[f"{edge}_of_pass_write_index"] = 2 * number + offset
        return [writes.get(index) for index in range(count)]

    def _read_stamps(self) -> list[int]:
        if not self._stamps:
            return []
        device = self._resources.device
        encoder = device.create_command_encoder()
        encoder.resolve_query_set(self._queries, 0, self._stamps, self._resolved, 0)
        device.queue.submit([encoder.finish()])
        return list(device.queue.read_buffer(self._resolved).cast("Q"))
