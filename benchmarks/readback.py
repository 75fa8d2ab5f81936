"""Getting a 64 MB readback out of Chrome: the page's own way, against `page.evaluate`."""

import base64
import time

from stopwatch import side_by_side

from gpu_evidence.backends.browser.launch import launch
from gpu_evidence.backends.browser.server import serving
from gpu_evidence.evidence.download import parse_download
from gpu_evidence.paths import LIBRARY
from gpu_evidence.pipeline.settings import Settings

WORDS = 16 << 20
FILL = f"() => {{ words = new Uint32Array({WORDS}).map((_, i) => Math.imul(i, 2654435761)); }}"
POST = """async () => {
  const { packRecord } = await import("./player/arrays.js");
  const record = { experiment: "a", sources: "", scale: "quick", backend: "browser", cases: [],
    adapter: { name: "", software: true } };
  const arrays = new Map([["words", { dtype: "uint32", shape: [words.length], data: words }]]);
  await fetch("record", { method: "POST", body: packRecord(record, arrays) });
}"""
# The quickest form that evaluate has; a list of numbers takes over a second per megabyte.
AS_BASE64 = "() => new Uint8Array(words.buffer).toBase64()"


def main() -> None:
    arrived: list[int] = []

    def collect(data: bytes) -> bytes:
        arrived.append(parse_download(data, "record")[1]["words"].nbytes)
        return b"null"

    with serving(LIBRARY / "page", collect) as address, launch(Settings()) as chrome:
        page = chrome.browser.new_page()
        page.goto(f"{address}/index.html")
        page.evaluate(FILL)

        def seconds(script: str) -> float:
            start = time.perf_counter()
            if text := page.evaluate(script):
                arrived.append(len(base64.b64decode(text)))
            return time.perf_counter() - start

        posted, evaluated = side_by_side(5, lambda: seconds(POST), lambda: seconds(AS_BASE64))
    if arrived != [4 * WORDS] * 10:
        raise SystemExit("some bytes did not arrive")
    print(f"posted {posted:.2f} s, evaluated {evaluated:.2f} s: {evaluated / posted:.1f} times")


if __name__ == "__main__":
    main()
