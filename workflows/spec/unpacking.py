"""Writes a project's folder: from an export, which `apply` then takes back unchanged, or from a starter."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hyperdrive.errors import Refused
from workflows.spec.attachments import File


def of_export(text: str) -> dict[str, File]:
    """Workflows share the top folder, unless two of them have different files under one path."""
    from workflows.spec import bundle  # which `scaffold` has no use for

    items = bundle.load({"export": text})
    shared = {path: file for item in items for path, file in item.files.items()}
    tops = {path.partition("/")[0].casefold() for path in shared}
    apart = any(shared[path] != file for item in items for path, file in item.files.items())
    # What one workflow lists by folder or pattern would take in the files of the others.
    apart = apart or any("files" in item.entry.data and item.files != shared for item in items)
    found: dict[str, File] = {} if apart else shared
    for item in items:
        wanted = str(item.name) if item.kind == "workflow" else f"{item.kind}-{item.name}"
        name = next(name for name in _names(wanted) if not {name.casefold(), f"{name}.yaml".casefold()} & tops)
        tops |= {name.casefold(), f"{name}.yaml".casefold()}
        folder = f"{name}/" if apart and item.kind == "workflow" else ""
        found |= {folder + path: file for path, file in item.files.items()}
        found[f"{folder}{name}.yaml"] = File((item.entry.source or "").encode())
    return found


def _names(wanted: str) -> Iterator[str]:
    name = re.sub(r"[^\w -]", "_", wanted)[:60]
    yield name
    yield from (f"{name}-{number}" for number in range(2, 10**9))


def starter(name: str) -> dict[str, File]:
    """One that lies under workflows/. A script is known by its first line, since installing may drop its mode."""
    root = Path(__file__).parents[1] / name
    contents = {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}
    return {path: File(content, content.startswith(b"#!")) for path, content in contents.items()}


def write(folder: str, files: Mapping[str, File]) -> None:
    """Only into a folder that is new or empty, so that nothing is lost."""
    root = Path(folder)
    try:
        if root.exists() and any(root.iterdir()):
            raise Refused(f"{folder} is not empty. Name a folder that is, or a new one.")
        for name, file in files.items():
            (path := root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.content)
            if file.executable:
                path.chmod(path.stat().st_mode | (path.stat().st_mode & 0o444) >> 2)
    except OSError as error:
        raise Refused(f"{error.filename} cannot be written: {error.strerror}") from None
