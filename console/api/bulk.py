"""Acting on many runs at once."""

from datetime import datetime
from typing import Annotated, Self

from ninja import Router
from pydantic import AwareDatetime, Field

from console.api.filters import Filter
from console.api.runs import Run
from console.api.shapes import Answer, Body, Call, Items, Reason
from console.api.workflows import Several
from hyperdrive.errors import Refused
from runs import bulk, filters, reasons

router = Router(tags=["runs"])


class Selection(Body):
    filter: Filter

    def parsed(self) -> filters.RunFilter:
        if not any(dict(self.filter).values()):
            raise Refused("The filter is empty, and would select every run. Give at least one condition.")
        return self.filter.parsed()


class PreviewOf(Selection):
    action: bulk.Action


class Previewed(Selection):
    up_to: int | None = Field(None, ge=1, lt=2**63, description="The preview's `up_to`: newer runs are left alone")


class InParts(Previewed):
    most: int = Field(bulk.MOST_RUNS, ge=1, le=bulk.MOST_RUNS, description="Act on no more runs in this call")
    past: int | None = Field(None, ge=1, lt=2**63, description="The last answer's `past`, to go on")

    @property
    def part(self) -> bulk.Part:
        return bulk.Part(self.most, self.past)


class RerunMany(InParts):
    per_minute: Annotated[int, Field(ge=1, le=bulk.FASTEST_PER_MINUTE, description="How fast the new runs start")] = 60
    current: bool = Field(False, description="Take each workflow's live version")
    turn: AwareDatetime | None = Field(None, description="The last answer's `turn`, to keep the pace")


class CancelMany(InParts):
    reason: Reason = ""


class Preview(Answer):
    count: int
    runs: list[Run] = Field(description="The newest few")
    up_to: int | None


class LeftOut(Answer):
    run: int
    cause: str


class Done(Answer):
    runs: list[int] = Field(description="The new runs of a rerun, or else those acted on")
    refused: list[LeftOut]
    past: int | None = Field(description="Null unless `most` has left some")
    turn: datetime | None = Field(description="When the next rerun would begin")

    @classmethod
    def of(cls, done: bulk.Done) -> Self:
        refused = [LeftOut(run=run, cause=why) for run, why in done.refused]
        return cls(runs=[run.pk for run in done.runs], refused=refused, past=done.past, turn=done.turn)


@router.post("/runs/start", response={201: Items[Run]})
def start_runs(request: Call, body: Several) -> Items[Run]:
    """One run of each workflow, with its default parameters."""
    return Items[Run](items=[Run.of(run) for run in bulk.start(request.auth, body.found(request.auth))])


@router.post("/runs/preview", response=Preview)
def preview_runs(request: Call, body: PreviewOf) -> Preview:
    """What a rerun, a cancel or an acknowledgement by this filter would act on. Changes nothing."""
    preview = bulk.preview(request.auth, body.action, body.parsed())
    reasons.explain_runs(preview.runs)
    return Preview(count=preview.count, runs=[Run.of(run) for run in preview.runs], up_to=preview.up_to)


@router.post("/runs/rerun", response=Done)
def rerun_runs(request: Call, body: RerunMany) -> Done:
    given = body.model_dump(include={"up_to", "per_minute", "current", "turn"})
    return Done.of(bulk.rerun(request.auth, body.parsed(), part=body.part, **given))


@router.post("/runs/cancel", response=Done)
def cancel_runs(request: Call, body: CancelMany) -> Done:
    return Done.of(bulk.cancel(request.auth, body.parsed(), up_to=body.up_to, reason=body.reason, part=body.part))
