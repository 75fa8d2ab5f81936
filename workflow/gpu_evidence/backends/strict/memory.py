"""The two buffers that rewritten shaders use, and the record of which words have been written."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

MOST_BYTES = 128 << 20
"""Of each buffer: what WebGPU lets every device bind. Only the part in use is ever touched."""
MOST_WORDS = MOST_BYTES // 4


@dataclass(eq=False)
class _Contents:
    """Which words of one buffer are known to be written. None ever becomes unwritten again."""

    written: NDArray[np.bool_]
    marks: int = 0
    """Where shaders mark what they write, in `Memory.kept`."""
    copies: dict[tuple["_Contents", int, int, int], None] = field(default_factory=dict)
    """Into this buffer, in order: the source, its first word, our first word, and how many."""


class Memory:
    def __init__(self, device: Any) -> None:
        self._queue = device.queue
        usage = "STORAGE|COPY_SRC|COPY_DST"
        self.shadow = device.create_buffer(label="strict's shadow", size=MOST_BYTES, usage=usage)
        self.kept = device.create_buffer(label="strict's findings", size=MOST_BYTES, usage=usage)
        self.kept_words = 1  # To a shader, zero means "not kept".
        self._contents: WeakKeyDictionary[Any, _Contents] = WeakKeyDictionary()

    def keep(self, words: int) -> int:
        """Sets aside zeroed words in `kept`, and says where."""
        self.kept_words += words
        return self.kept_words - words

    def take(self, start: int, words: int) -> list[int]:
        """Reads kept words, and zeroes them again."""
        found: list[int] = (
            self._queue.read_buffer(self.kept, 4 * start, 4 * words).cast("I").tolist()
        )
        if any(found):
            self._queue.write_buffer(self.kept, 4 * start, bytes(4 * words))
        return found

    def note_write(self, buffer: Any, offset: int = 0, size: int | None = None) -> None:
        end = buffer.size if size is None else offset + size
        self._of(buffer).written[offset // 4 : -(-end // 4)] = True

    def note_copy(self, source: Any, start: int, target: Any, offset: int, size: int) -> None:
        copy = (self._of(source), start // 4, offset // 4, size // 4)
        self._of(target).copies[copy] = None

    def marks_for(self, buffer: Any, offset: int) -> int:
        """Where a shader marks its writes to a binding; 0 if there is nothing left to learn."""
        contents = self._of(buffer)
        if not contents.marks:
            words = len(contents.written) // 32 + 2
            # The other half is left for findings.
            if contents.written.all() or self.kept_words + words > MOST_WORDS // 2:
                self.note_write(buffer)
                return 0
            contents.marks = self.keep(words)
        # A binding starts at a multiple of 256 bytes, and so at a whole word of marks.
        return contents.marks + offset // 128

    def written(self, buffer: Any) -> NDArray[np.bool_]:
        """For each word, whether anything has written it or copied a written word to it."""
        contents = self._of(buffer)
        self._update(contents, set())
        return contents.written

    def _update(self, contents: _Contents, seen: set[_Contents]) -> None:
        written = contents.written
        if contents in seen or written.all():
            return
        seen.add(contents)
        if contents.marks:
            raw = self._queue.read_buffer(self.kept, 4 * contents.marks, 4 * -(-len(written) // 32))
            bits = np.unpackbits(np.frombuffer(raw, np.uint8), bitorder="little")
            written |= bits[: len(written)].view(np.bool_)
        for source, start, offset, words in contents.copies:
            # What went round in a circle counts as written, so that no value is blamed wrongly.
            in_circle = source in seen
            self._update(source, seen)
            written[offset : offset + words] |= in_circle or source.written[start : start + words]
        seen.remove(contents)

    def _of(self, buffer: Any) -> _Contents:
        if buffer not in self._contents:
            self._contents[buffer] = _Contents(np.zeros(-(-buffer.size // 4), np.bool_))
        return self._contents[buffer]
