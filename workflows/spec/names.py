"""Run-time names: the text inside `${...}`, and the values that a run gives them."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple, Protocol

from workflows.spec import dates, times
from workflows.spec.fields import UNSTORABLE, quote, suggest
from workflows.spec.params import INTEGER, MAX_VALUE_BYTES, NAMESPACES

BUILT_IN = ("logical_time", "dt", "hour", "run_id", "event")
STATUS = "_status"
PLACE = rf"(?:\$\{{[^{{}}\n]*\}}|{dates.FORM})"
# Its group is the name: what is between the braces of `${...}`, or the whole of a date's `&{...}`.
REFERENCE = re.compile(rf"(?={PLACE})(?:\$\{{)?((?<=\$\{{)[^{{}}\n]*|{dates.FORM})(?:(?<=\}})|\}})")
# In plain text, `$${x}` stands for the characters `${x}`.
ESCAPABLE = re.compile(r"(\$?)" + REFERENCE.pattern)
FORMS = {
    "jobs": (r"jobs\..+\.[\w-]+", "${jobs.JOB.KEY}"),
    "secrets": (r"secrets\.[\w.-]+", "${secrets.NAME}"),
    "vars": (r"vars\.[\w.-]+", "${vars.NAME}"),
    "event": (r"event\.(?!.*:[-=?+]).+", "${event.FIELD}"),
}


class Missing(ValueError):
    """A name has no value that can be used."""


class Uses(NamedTuple):
    jobs: frozenset[str]
    secrets: frozenset[str]
    variables: frozenset[str]


class User(Protocol):
    def references(self, params: Collection[str]) -> list[str]: ...


@dataclass(frozen=True)
class Values:
    params: Mapping[str, Any]
    logical_time: datetime
    run_id: int | str
    event: Any = None
    outputs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    variables: Mapping[str, str] = field(default_factory=dict)

    def get(self, name: str) -> str:
        value = self._find(name)
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if found := UNSTORABLE.search(text):
            raise Missing(f"${{{name}}} holds the character U+{ord(found[0]):04X}, which cannot be passed to a job")
        if len(text.encode()) > MAX_VALUE_BYTES:
            raise Missing(f"${{{name}}} is longer than {MAX_VALUE_BYTES:,} bytes, the most that a job can be passed")
        return text

    def fill(self, text: str) -> str:
        return substitute(text, self, self.params)

    def _find(self, name: str) -> Any:
        # run_date has one spelling however it was given, and an empty one stands for the run's own.
        if name in self.params and name != "run_date":
            return self.params[name]
        if is_date(name):
            return self._date(name)
        space, _, rest = name.partition(".")
        match space, rest:
            case "logical_time", "":
                return self.logical_time.isoformat()
            case "hour", "":
                return self.logical_time.strftime("%H")
            case "run_id", "":
                return self.run_id
            case "event", _:
                return self._event(name, rest)
            case "jobs", _:
                job, key = output_of(name)
                return _pick(name, self.outputs.get(job, {}), key, f"job {job!r} gave no output")
            case "secrets", _:
                return _pick(name, self.secrets, rest, "the project has no secret")
            case "vars", _:
                return _pick(name, self.variables, rest, "the project has no variable")
        raise Missing(f"${{{name}}} has no value: the run has no such parameter")

    def _date(self, name: str) -> str:
        try:
            business, today = self._days()
            if found := dates.EXPRESSION.fullmatch(name):
                steps = self._whole(found[4].strip()) * (-1 if found[3] == "-" else 1) if found[3] else 0
                return dates.FAMILY[found[1]].value(business, self._start(found[1], today), steps, bool(found[2]))
            pattern, offsets = dates.form(name)
            for sign, unit, amount in offsets:
                business = dates.shift(business, sign * self._whole(amount), unit)
            return dates.write(business, pattern)
        except (ValueError, OverflowError) as error:
            raise Missing(f"{written(name)} has no value: {error}") from None

    def _days(self) -> tuple[datetime, datetime]:
        """The business time and the same time a day later. A parameter `run_date` moves both."""
        if not (given := self._given("run_date")):
            return dates.shift(self.logical_time, -1, "d"), self.logical_time
        business = self._on(given)
        return business, dates.shift(business, 1, "d")

    def _start(self, member: str, today: datetime) -> datetime:
        """So that `${dt-1}` is the day before `${dt}`, also where a parameter gives that."""
        if member == "dt":
            return self._on(given) if (given := self._given("dt")) else self.logical_time
        if member in ("run_today_h", "run_today_hour") and (given := self._given(member)):
            return datetime.strptime(re.sub(r"\D", "", given), "%Y%m%d%H").replace(tzinfo=today.tzinfo)
        return self._on(given) if member == "run_today" and (given := self._given(member)) else today

    def _given(self, param: str) -> str:
        return str(self.params.get(param, "")).strip()

    def _on(self, day: str) -> datetime:
        if not times.is_date(day):
            raise ValueError(f"{quote(day)} is not a date")
        return datetime.combine(times.parse(day, UTC).date(), self.logical_time.timetz())

    def _whole(self, amount: str) -> int:
        if not INTEGER.fullmatch(text := self._given(amount) if amount in self.params else amount):
            raise ValueError(f"{quote(text)} is not a whole number")
        return int(text)

    def _event(self, name: str, path: str) -> Any:
        value = self.event
        if value is None:
            raise Missing(f"${{{name}}} has no value: no event started this run")
        while path:
            # A key may hold dots itself, so the whole of what is left is tried first.
            if isinstance(value, dict) and path in value:
                return value[path]
            key, _, path = path.partition(".")
            if isinstance(value, list):
                value = {str(index): item for index, item in enumerate(value)}
            value = _pick(name, value if isinstance(value, dict) else {}, key, "the event has no field")
        return value


def _pick(name: str, values: Mapping[str, Any], key: str, lack: str) -> Any:
    if key not in values:
        raise Missing(f"${{{name}}} has no value: {lack} {key!r}{suggest(key, values)}")
    return values[key]


def output_key(key: str) -> str:
    """What `${jobs.JOB.KEY}` calls an output. One from an Azkaban job may hold dots."""
    return re.sub(r"[^\w-]", "_", key)


def readable(outputs: Mapping[str, Any], status: str) -> dict[str, Any]:
    """All that `${jobs.JOB.KEY}` can read of one job."""
    return {output_key(key): value for key, value in outputs.items()} | dict(outputs) | {STATUS: status}


def output_of(name: str) -> tuple[str, str]:
    """The job and the key of `jobs.JOB.KEY`. A job's name may hold dots; a key may not."""
    job, _, key = name.removeprefix("jobs.").rpartition(".")
    return job, key


def is_date(name: str) -> bool:
    return name.startswith("&{") or bool(dates.EXPRESSION.fullmatch(name))


def written(name: str) -> str:
    return name[:80] if name.startswith("&{") else f"${{{name[:80]}}}"


def known(name: str, params: Collection[str]) -> bool:
    return name in params or name in BUILT_IN or name.startswith(NAMESPACES) or is_date(name)


def check(name: str, params: Collection[str]) -> str:
    if not known(name, params):
        hint = suggest(name, [*params, *BUILT_IN, *dates.NAMES])
        raise ValueError(f"${{{name[:80]}}} is not a parameter or a run-time name{hint}")
    if name.startswith(NAMESPACES):
        pattern, form = FORMS[name.partition(".")[0]]
        if not re.fullmatch(pattern, name):
            raise ValueError(f"${{{name[:80]}}} does not have the form {form}")
    elif name not in params and is_date(name):
        try:
            _check_date(name, params)
        except ValueError as error:
            raise ValueError(f"{written(name)}: {error}") from None
    return name


def _check_date(name: str, params: Collection[str]) -> None:
    if not (found := dates.EXPRESSION.fullmatch(name)):
        amounts = [amount for _, _, amount in dates.form(name)[1]]
    elif found[3] in ("*", "/"):
        raise ValueError("a date takes only + and -")
    else:
        amounts = [found[4].strip()] if found[3] else []
    for amount in amounts:
        if amount not in params and not INTEGER.fullmatch(amount):
            raise ValueError(f"expected a whole number or a parameter, but found {quote(amount)}")


def in_text(text: str, params: Collection[str]) -> list[str]:
    """The names in plain text, where an unknown one is an error."""
    return [check(name, params) for escaped, name in ESCAPABLE.findall(text) if not escaped]


def substitute(text: str, values: Values, params: Collection[str]) -> str:
    def replace(found: re.Match[str]) -> str:
        return found[0][1:] if found[1] else values.get(check(found[2], params))

    return ESCAPABLE.sub(replace, text)


def uses(job: User, params: Collection[str]) -> Uses:
    """What must be fetched before this job can start."""
    used = job.references(params)
    return Uses(
        frozenset(output_of(name)[0] for name in used if name.startswith("jobs.")),
        frozenset(name.removeprefix("secrets.") for name in used if name.startswith("secrets.")),
        frozenset(name.removeprefix("vars.") for name in used if name.startswith("vars.")),
    )
