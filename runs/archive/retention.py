"""The installation's retention settings, and their hourly application."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q
from django.db.models.functions import Now
from pydantic import BaseModel, ConfigDict, Field

from hyperdrive import sql
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access, audit
from runs.archive import archivals, expiry, moving, unused
from runs.archive.archivals import Action, Ask
from runs.archive.models import Archival, Retention
from runs.maintenance.models import Pause
from workflows.spec import durations

EVERY = timedelta(hours=1)
# These cannot be undone, and `3m` for `3mo` is an easy slip.
SHORTEST = {"delete_after": timedelta(days=1), "forget_keys_after": timedelta(days=1)}
NEVER = ("", "never")


class Settings(BaseModel):
    """Each is a duration such as 3mo, or `never`. One that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    archive_after: str | None = Field(
        None, title="Archive after", description="Archive a run this long after it finished."
    )
    delete_after: str | None = Field(
        None, title="Delete after", description="Delete an archived run and its logs this long after it finished."
    )
    forget_keys_after: str | None = Field(
        None,
        title="Forget keys after",
        description="Forget a trigger's key after this long. If it is sent again, it then starts a run.",
    )


def current(user: User) -> Retention:
    access.require_administrator(user, archivals.WHAT)
    return Retention.objects.filter(pk=1).first() or Retention()


def save(user: User, settings: Settings) -> Retention:
    access.require_administrator(user, archivals.WHAT)
    values = {name: _checked(name, text) for name, text in settings if text is not None}
    with sql.atomic() as batch:
        retention, _ = Retention.objects.update_or_create(pk=1, defaults=values | {"applied_at": None})
        audit.record(user, "retention.change", "retention", detail=values, batch=batch)
        batch.on_commit(archivals.ring)
    return retention


def apply_if_due() -> None:
    """Of all the workers that call this, one does it each hour. A restored database is left alone while paused."""
    retention, _ = Retention.objects.get_or_create(pk=1)
    due = Retention.objects.filter(Q(applied_at=None) | Q(applied_at__lt=Now() - EVERY))
    if Pause.current() or not due.update(applied_at=Now()):
        return
    retention.refresh_from_db()
    user = access.system_user("(retention)")
    for action, age in ((Action.ARCHIVE, retention.archive_after), (Action.DELETE, retention.delete_after)):
        if age and not Archival.objects.filter(action=action, finished_at=None).exists():
            archival = archivals.plan(user, Ask(action=action, older_than=age))
            if archival.total:
                archivals.begin(user, archival)
    while moving.end_loans():
        pass
    expiry.prune(retention)
    unused.delete_plans()  # those of a deletion that was cancelled half-way


def _checked(name: str, text: str) -> str:
    if text.strip().lower() in NEVER:
        return ""
    age = archivals.age(text)
    if age < SHORTEST.get(name, age):
        raise Refused(f"{name} must be a day or more, not {durations.format(age)}. Months are written mo.")
    return durations.format(age)
