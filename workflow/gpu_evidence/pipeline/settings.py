"""The settings of a run, validated before any job."""

import base64
import os
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args

import msgspec

from ..backends.adapter_choice import KINDS
from ..backends.table import BACKENDS, RECORDER, SELECTABLE, Backend
from ..errors import SetupError, unknown
from ..evidence.record import Scale, slug
from ..paths import BUNDLED_EXPERIMENTS

Clock = Literal["fine", "coarse"]
DEADLINE = 300


def _about(text: str) -> msgspec.Meta:
    return msgspec.Meta(description=text)


class Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The settings of gpu-evidence, given by --config or in a --configfile."""

    experiments: Annotated[tuple[str, ...], _about("The experiments to run; by default all.")] = ()
    backends: Annotated[tuple[str, ...], _about("What to measure them on.")] = tuple(
        name for name in BACKENDS if BACKENDS[name].in_runs
    )
    adapter: Annotated[str, _about("auto, hardware, software, or part of a name.")] = "auto"
    clock: Annotated[Clock, _about("coarse keeps the browser's rounding of timestamps.")] = "fine"
    scale: Annotated[Scale, _about("full uses the sizes meant for a real GPU.")] = "quick"
    label: Annotated[str, _about("Added to the name of each target.")] = ""
    source: Annotated[str, _about("A folder of experiments; by default the bundled one.")] = str(
        BUNDLED_EXPERIMENTS
    )
    evidence: Annotated[str, _about("The folder to publish to.")] = "evidence"
    browser: Annotated[str, _about("The browser's path; by default it is searched for.")] = ""
    deadline: Annotated[
        float,
        msgspec.Meta(gt=0, le=86400),
        _about("Seconds for a reference, measurement or judge."),
    ] = DEADLINE

    def pack(self) -> str:
        """One word that no shell changes."""
        return base64.urlsafe_b64encode(msgspec.json.encode(self)).decode()

    @classmethod
    def unpack(cls, word: str) -> "Settings":
        return msgspec.json.decode(base64.urlsafe_b64decode(word), type=cls)


_CHOICES = {"backends": SELECTABLE, "clock": get_args(Clock), "scale": get_args(Scale)}
_LISTS = ("experiments", "backends")
_PATHS = ("source", "evidence", "browser")


def read_settings(config: Mapping[str, object]) -> Settings:
    for key in config:
        if key not in Settings.__struct_fields__:
            raise SetupError(unknown("setting", key, Settings.__struct_fields__))
    values = {key: _clean(key, value) for key, value in config.items() if value is not None}
    if values.get("experiments") == ["all"]:
        del values["experiments"]
    try:
        settings = msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise SetupError(f"bad setting: {error}") from None
    if settings.label and not slug(settings.label):
        raise SetupError(f"the label {settings.label!r} needs a letter or a digit")
    if slug(settings.label).rpartition("-")[2] in ("coarse", "full"):
        raise SetupError(f"the label {settings.label!r} would take another target's name")
    return settings


def settings_for(backend: Backend, settings: Settings) -> Settings:
    """A browser that only records need not have the adapter that a replay is asked for on."""
    if backend != RECORDER or backend.name in settings.backends or settings.adapter in KINDS:
        return settings
    software = any(slug(settings.adapter) in name for name in ("swiftshader", "llvmpipe"))
    return msgspec.structs.replace(settings, adapter="software" if software else "auto")


def own_settings(config: Mapping[str, object]) -> dict[str, object]:
    """A module may be handed its importer's whole config. A misspelling of ours is still ours."""
    ours = Settings.__struct_fields__
    return {k: v for k, v in config.items() if get_close_matches(str(k), ours, cutoff=0.85)}


def config_schema() -> dict[str, Any]:
    """`workflow/schemas/config.schema.json`, for editors and for Snakemake's `validate`."""
    schema = msgspec.json.schema(Settings)["$defs"]["Settings"]
    properties = schema["properties"]
    for name in _LISTS:
        properties[name]["type"] = ["array", "string"]
    for name in (*_LISTS, "source"):
        properties[name].pop("default", None)
    properties["label"]["type"] = ["string", "number"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _clean(key: str, value: object) -> str | list[str]:
    if isinstance(value, dict) or (isinstance(value, list) and key not in _LISTS):
        raise SetupError(f"the setting {key} takes one value, not {value!r}")
    words = [str(value).strip()]
    if key in _LISTS:
        listed = value if isinstance(value, list) else words[0].strip("[]").split(",")
        words = list(dict.fromkeys(filter(None, (str(word).strip(" '\"") for word in listed))))
    if not any(words) and key not in ("label", "browser"):
        raise SetupError(f"the setting {key} is empty")
    for word in words:
        if key in _CHOICES and word not in _CHOICES[key]:
            raise SetupError(unknown(f"value of {key}", word, _CHOICES[key]))
    if key in _PATHS and words[0].startswith("~"):
        return os.path.expanduser(words[0])  # noqa: PTH111 (pathlib raises for an unknown user)
    return words if key in _LISTS else words[0]


if __name__ == "__main__":
    print(msgspec.json.format(msgspec.json.encode(config_schema())).decode())
