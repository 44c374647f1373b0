"""The routes that say how the server is: for a supervisor, a load balancer and Prometheus."""

from typing import Literal, NamedTuple

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily
from pydantic import BaseModel

from segue.errors import SegueError
from segue.version import __version__
from segue.web.answers import Problem
from segue.web.service import Service

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    """A server is `degraded` while it answers from an earlier build, because its home has none usable."""

    status: Literal["ok", "degraded"]
    version: str
    build: str
    starter: bool


@router.get("/health", openapi_extra={"security": []})
async def health(request: Request) -> Health:
    """Answers for as long as the server can recommend at all. It needs no token."""
    service: Service = request.app.state.service
    build = service.recommender().build
    status: Literal["ok", "degraded"] = "degraded" if service.is_behind else "ok"
    return Health(status=status, version=__version__, build=build.id, starter=build.starter)


@router.get("/ready", openapi_extra={"security": []}, responses={503: {"model": Problem}})
async def ready(request: Request) -> Health:
    """As `/health`, but 503 unless the server answers from its home's live build."""
    state = await health(request)
    if state.status != "ok":
        raise SegueError("The home has no usable build, so an earlier one is answering.", "not-ready")
    return state


class _Collected(NamedTuple):
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


def metrics(request: Request) -> Response:
    """Prometheus's text format. Beyond loopback, it needs a service token."""
    service: Service = request.app.state.service
    recommender = service.recommender()
    build = recommender.build
    items = GaugeMetricFamily("segue_items", "The items of each domain, as built.", labels=["domain"])
    for name, domain in recommender.catalogue.domains.items():
        items.add_metric([name], len(domain))
    about = {"id": build.id, "strategy": build.default, "version": __version__}
    found = [
        request.app.state.monitor.durations.metric(),
        InfoMetricFamily("segue_build", "The build that answers.", about),
        GaugeMetricFamily("segue_build_stale", "Whether the data has changed since the build.", build.stale),
        GaugeMetricFamily("segue_ready", "As /ready says.", not service.is_behind),
        GaugeMetricFamily("segue_starter", "Whether the starter catalogue answers.", build.starter),
        GaugeMetricFamily("segue_store_up", "Whether the live store answers.", recommender.live.reachable),
        items,
    ]
    return Response(generate_latest(_Collected(found)), media_type=CONTENT_TYPE_PLAIN_0_0_4)
