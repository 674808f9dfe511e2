"""How pages write moments and durations. Each function is also a template filter."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone
from django.utils.safestring import SafeString

NOTHING = "\N{EN DASH}"


def span(length: timedelta | None) -> str:
    """A duration in at most two units."""
    if length is None:
        return NOTHING
    seconds = max(length.total_seconds(), 0)
    if seconds < 1:
        return f"{int(seconds * 1000)} ms"
    if seconds < 60:
        return f"{int(seconds * 10) / 10:g} s"
    minutes, rest = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s"
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes} min" if hours < 24 else f"{hours // 24} d {hours % 24} h"


def round_span(length: timedelta) -> str:
    """For an axis or a setting, with no unit of which there is none."""
    return re.sub(r" 0 \w+$", "", span(length)) if length else "0"


def took(timed: Any) -> str:
    """How long a run, job or attempt took, or has been going."""
    return span((timed.finished_at or timezone.now()) - timed.started_at if timed.started_at else None)


def when(moment: datetime | None) -> str:
    """A moment in the viewer's zone."""
    return _time(moment) if moment else NOTHING


def ago(moment: datetime | None) -> str:
    """A moment as its distance from now, either way."""
    if not moment:
        return NOTHING
    seconds = (timezone.now() - moment).total_seconds()
    if 0 <= seconds < 1:
        return _time(moment, "just now")
    size, unit = next(step for step in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s")) if abs(seconds) + 1 > step[0])
    distance = f"{max(int(abs(seconds) / size), 1)} {unit}"
    return _time(moment, f"{distance} ago" if seconds > 0 else f"in {distance}")


def _time(moment: datetime, text: str = "") -> str:
    """A list has a hundred of these, and nothing in one needs escaping."""
    utc, local = moment.astimezone(UTC), moment.astimezone(timezone.get_current_timezone())
    in_utc, here = utc.isoformat(" ")[:19], local.isoformat(" ")[:19]
    title = "\n".join(dict.fromkeys([f"{here} {local.tzname()}", f"{in_utc} UTC"]))
    return SafeString(f'<time datetime="{in_utc.replace(" ", "T")}Z" title="{title}">{text or here}</time>')
