"""Plans: what runs execute. One never changes, so a process may cache it."""

import hashlib
import json
import threading
from uuid import UUID

from hyperdrive import sql
from workflows.spec.document import Document

MAX_CACHED = 256  # parsed, a plan takes ten times its text, and most old ones never run again
MAX_CACHED_TEXT = 16 * 1024 * 1024
# It locks a row that exists even if it changes nothing, so that no purge deletes the plan under a run that is starting.
WRITE = sql.Statement("""
    INSERT INTO workflows_plan AS plan (id, document, released) VALUES (%(id)s, %(text)s, %(released)s)
    ON CONFLICT (id) DO UPDATE SET released = true WHERE excluded.released AND NOT plan.released
""")
READ = sql.Statement("SELECT document FROM workflows_plan WHERE id = %(id)s")

_cache: dict[UUID, tuple[Document, int]] = {}
_cached_text = 0
_lock = threading.Lock()


def store(document: Document, *, released: bool = True) -> UUID:
    """One that is not `released` must get its run in the same transaction."""
    # Defaults are written out, so that a later change to one cannot alter a run that exists.
    text = document.model_dump_json(exclude_none=True, exclude={"active"})
    plan_id = UUID(bytes=hashlib.sha256(text.encode()).digest()[:16])
    sql.write(WRITE, id=plan_id, text=text, released=released)
    return plan_id


def load(plan_id: UUID) -> Document:
    global _cached_text
    if cached := _cache.get(plan_id):
        return cached[0]
    text = sql.query(READ, id=plan_id)[0].document
    with _lock:  # when a wide run starts, every slot asks at once, and one parse serves them all
        if plan_id not in _cache:
            # The bound is on size too, since one plan may be ten thousand times the size of another.
            while _cache and (len(_cache) >= MAX_CACHED or _cached_text + len(text) > MAX_CACHED_TEXT):
                _cached_text -= _cache.pop(next(iter(_cache)))[1]
            _cache[plan_id] = Document.model_validate(json.loads(text), context={"stored": True}), len(text)
            _cached_text += len(text)
        return _cache[plan_id][0]
