"""The settings of a run, validated before any job."""

import os
from collections.abc import Mapping
from typing import Annotated, Literal, get_args

import msgspec

from ..backends.table import BACKENDS, SELECTABLE
from ..errors import SetupError, unknown
from ..evidence.record import Scale, slug
from ..paths import BUNDLED_EXPERIMENTS

Clock = Literal["fine", "coarse"]


class Settings(msgspec.Struct, frozen=True):
    experiments: tuple[str, ...] = ()
    backends: tuple[str, ...] = tuple(name for name in BACKENDS if BACKENDS[name].in_runs)
    adapter: str = "auto"
    clock: Clock = "fine"
    scale: Scale = "quick"
    label: str = ""
    source: str = str(BUNDLED_EXPERIMENTS)
    evidence: str = "evidence"
    browser: str = ""
    deadline: Annotated[float, msgspec.Meta(gt=0, le=86400)] = 300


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
