"""Compares a checkpoint with its topic, in a process of its own and as the project's OS user."""

import codecs
import os
import sys
import tempfile
from dataclasses import replace

from pydantic import TypeAdapter

from hyperdrive import aside
from runs.ingestion.shapes import Finding, Partition, Source

TIMEOUT = 25

SOURCE, FINDING = TypeAdapter(Source), TypeAdapter(Finding)


def run(source: Source, os_user: str) -> Finding:
    """Its reason may hold whatever the other side said, so mask it."""
    try:
        answer = aside.ask(__name__, os_user, SOURCE.dump_json(source), TIMEOUT, aside.environment("KRB5_CONFIG"))
    except aside.NoAnswer as silence:
        return Finding(str(silence), source.topic)
    return FINDING.validate_json(answer)


def compare(source: Source, os_user: str = "") -> Finding:
    # Imported and made before the change of user, who may be unable to read where Python is installed.
    from runs.ingestion import checkpoint, topic

    codecs.lookup("idna")
    fault, folder = None, None
    try:
        folder = checkpoint.locate(source) if source.checkpoint else None
    except ValueError as error:
        fault = error
    if os_user:
        aside.become(os_user)
    with tempfile.TemporaryDirectory(prefix="hyperdrive-") as scratch:
        os.environ["KRB5CCNAME"] = f"FILE:{scratch}/tickets"
        spans = topic.offsets(source, scratch)
    name = source.topic
    if not spans:
        return Finding(f"The topic {name} does not exist", name)
    fresh = Finding("", name, checked=True, partitions=[Partition(at, *span, None) for at, span in spans.items()])
    if not fresh.backlog:
        return replace(fresh, skip=True, reason=f"The topic {name} is empty")
    if not folder:
        return Finding(str(fault or "The job names no checkpoint"), name)

    saved = checkpoint.read(folder, name)
    offsets = saved.offsets or {}
    found = replace(fresh, partitions=[Partition(at, *span, offsets.get(at)) for at, span in spans.items()])
    if saved.planned != saved.committed:
        reason = f"Batch {saved.planned} was begun, but not committed"
    elif saved.offsets is None:
        reason = f"The checkpoint has no offsets of {name} yet"
    elif offsets.keys() != spans.keys():
        reason = f"The checkpoint has other partitions than {name} has now"
    elif any(partition.backlog < 0 for partition in found.partitions):
        reason = f"The checkpoint is ahead of {name}, which may have been made anew"
    elif all(partition.committed == partition.end for partition in found.partitions):
        return replace(found, skip=True, reason=f"{name} has nothing new since batch {saved.committed}")
    elif found.backlog:
        reason = f"{name} has {found.backlog:,} new message{'' if found.backlog == 1 else 's'}"
    else:
        reason = f"Messages of {name} expired before they were read"
    return replace(found, reason=reason)


if __name__ == "__main__":
    asked = SOURCE.validate_json(sys.stdin.buffer.read())
    try:
        finding = compare(asked, sys.argv[1])
    except Exception as failure:  # each client has its own family, and any of them is the answer
        finding = Finding(str(failure) or type(failure).__name__, asked.topic)
    print("\n" + FINDING.dump_json(finding).decode())
