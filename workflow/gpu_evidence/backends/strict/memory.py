"""The two buffers that rewritten shaders use, and the record of which words have been written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

MOST_BYTES = 128 << 20
"""Of each buffer: what WebGPU lets every device bind."""
MOST_WORDS = MOST_BYTES // 4
# SwiftShader fills a buffer when it is made, so both start small.
_FEWEST_WORDS = 1 << 16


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
        self._device, self._queue = device, device.queue
        self._shadow = self._new_buffer("shadow", 0)
        # Work that is encoded already goes on writing to an outgrown buffer, so all are read.
        self._kept = [self._new_buffer("findings", 0)]
        self.kept_words = 1  # To a shader, zero means "not kept".
        self._contents: WeakKeyDictionary[Any, _Contents] = WeakKeyDictionary()

    @property
    def kept(self) -> Any:
        """The buffer for findings and marks."""
        return self._kept[-1]

    def shadow(self, words: int) -> Any:
        """A buffer for the shadow, with at least that many words."""
        if 4 * words > self._shadow.size:
            self._shadow = self._new_buffer("shadow", words)
        return self._shadow

    def keep(self, words: int) -> int:
        """Sets aside zeroed words in `kept`, and says where."""
        self.kept_words += words
        if 4 * self.kept_words > self.kept.size:
            self._kept.append(self._new_buffer("findings", self.kept_words))
        return self.kept_words - words

    def take(self, start: int, words: int) -> Iterator[list[int]]:
        """Reads kept words from each buffer that has them, and zeroes them again."""
        for buffer in self._having(start + words):
            found = self._queue.read_buffer(buffer, 4 * start, 4 * words).cast("I").tolist()
            if any(found):
                self._queue.write_buffer(buffer, 4 * start, bytes(4 * words))
                yield found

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
            words = -(-len(written) // 32)
            for buffer in self._having(contents.marks + words):
                raw = self._queue.read_buffer(buffer, 4 * contents.marks, 4 * words)
                bits = np.unpackbits(np.frombuffer(raw, np.uint8), bitorder="little")
                written |= bits[: len(written)].view(np.bool_)
        for source, start, offset, words in contents.copies:
            # What went round in a circle counts as written, so that no value is blamed wrongly.
            in_circle = source in seen
            self._update(source, seen)
            written[offset : offset + words] |= in_circle or source.written[start : start + words]
        seen.remove(contents)

    def _having(self, words: int) -> list[Any]:
        return [buffer for buffer in self._kept if 4 * words <= buffer.size]

    def _new_buffer(self, purpose: str, words: int) -> Any:
        size = 4 * min(max(2 * words, _FEWEST_WORDS), MOST_WORDS)
        usage = "STORAGE|COPY_SRC|COPY_DST"
        return self._device.create_buffer(label=f"strict's {purpose}", size=size, usage=usage)

    def _of(self, buffer: Any) -> _Contents:
        if buffer not in self._contents:
            self._contents[buffer] = _Contents(np.zeros(-(-buffer.size // 4), np.bool_))
        return self._contents[buffer]
