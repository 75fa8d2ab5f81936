"""Reference arrays named `<section>/<name>`: one section for the right code, one for each bug."""

from collections.abc import Mapping

import gpu_evidence.api as ge

Arrays = Mapping[str, ge.Array]


def flatten(sections: Mapping[str, Arrays]) -> dict[str, ge.Array]:
    return {
        f"{title}/{name}": array
        for title, arrays in sections.items()
        for name, array in arrays.items()
    }


def section(reference: Arrays, title: str) -> dict[str, ge.Array]:
    prefix = f"{title}/"
    return {key.removeprefix(prefix): reference[key] for key in reference if key.startswith(prefix)}
