"""Publishes the private files of an existing page that a current run has loaded, and no others."""

from collections.abc import Collection

from msgspec.structs import replace

from ..experiment.folder import ExperimentFolder
from ..experiment.site_listing import SITE, list_site
from .documents import write_json
from .draft import Draft, File, hashed_files
from .hashes import file_hash
from .identity import Identity, site_of
from .layout import IDENTITY, page_unit, reference_unit

_MOST_NAMES = 30


def publish_loaded_files(
    draft: Draft, folder: ExperimentFolder, scale: str, identity: Identity, reads: Collection[str]
) -> list[str]:
    """`reads` are those of the current runs. Returns notes on what is new in the page."""
    unit, base = page_unit(folder.name, scale), reference_unit(folder.name, scale)
    held, private = draft.units.get(unit, {}), list_site(site_of(identity, folder)).private
    page = {name: file for name, file in held.items() if name not in identity.loaded}
    loaded = {}
    for read in reads:
        inside = read.removeprefix(f"file:{identity.site}/")
        name = f"{SITE}/{inside}"
        if inside in private:
            loaded[name] = File(private[inside], file_hash(private[inside]))
        elif name in identity.loaded and name in held:
            # A clone lacks what git ignores.
            loaded[name] = held[name]
    loaded = {name: file for name, file in loaded.items() if name not in page}
    draft.put(unit, page | loaded)
    output = draft.new_folder()
    write_json(output / IDENTITY, replace(identity, loaded=sorted(loaded)))
    draft.put(base, draft.units[base] | hashed_files(output))

    groups = {"": page, " (ignored by git or linked, but loaded by the page)": loaded}
    notes = []
    for why, files in groups.items():
        inside_site = (name for name in sorted(files) if name.startswith(f"{SITE}/"))
        if new := [name for name in inside_site if not draft.was_published(f"{unit}/{name}")]:
            more = f" and {len(new) - _MOST_NAMES} more" if len(new) > _MOST_NAMES else ""
            notes.append(f"New in {unit}/{why}: {', '.join(new[:_MOST_NAMES])}{more}")
    return notes
