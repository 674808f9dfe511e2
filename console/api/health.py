"""`/healthz` for load balancers and start-up scripts, `/metrics` for Prometheus, and the detailed health."""

from typing import Annotated

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from ninja import Query, Router
from pydantic import Field

from console.api.intake import Token
from console.api.refusals import guarded, refusal
from console.api.shapes import Answer, Call
from hyperdrive import about
from monitoring import findings
from runs import health

router = Router(tags=["instances"])


class Finding(Answer):
    name: str
    status: findings.Status
    detail: str
    remedy: str
    seconds: float


class Health(Answer):
    status: findings.Status = Field(description="The worst of the checks'")
    version: str
    environment: str
    checks: list[Finding]


@router.get("/health", response=Health)
def get_health(
    request: Call, outside: Annotated[bool, Query(description="Also ask clusters, Kafka and the mail server")] = True
) -> object:
    """For administrators. The answer is 200 whatever was found."""
    from monitoring import health as detailed  # with every connector, which /healthz does without

    found = detailed.own(request.auth) + (detailed.outside(request.auth) if outside else [])
    return {"status": findings.worst(found), "checks": found, **about.installation()._asdict()}


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    faults = health.check_promptly()
    checks = {part: fault or "ok" for part, fault in faults.items()}
    if down := [f"{part}: {fault}" for part, fault in faults.items() if fault]:
        return refusal(503, "; ".join(down), ok=False, checks=checks)
    return JsonResponse({"ok": True, "checks": checks})


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    user = Token()(request)
    from monitoring.metrics import render

    return HttpResponse(render(user), "text/plain; version=0.0.4; charset=utf-8")


PROBES = {"/healthz": guarded(healthz), "/metrics": guarded(metrics)}
