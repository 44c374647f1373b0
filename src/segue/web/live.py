"""The routes that change a domain between builds. Each needs a service token."""

from typing import Annotated

from fastapi import APIRouter, Path

from segue.domains.live.writes import BATCH, Erased, EventsAdded, ItemsPut, LiveEvent, LiveItem
from segue.web import limits
from segue.web.answers import Problem
from segue.web.bodies import Body
from segue.web.service import JsonResponse, ServiceCaller

router = APIRouter(
    tags=["Live data"],
    responses={
        413: {"model": Problem, "description": f"Over {BATCH:,} in a batch, or {limits.BODY >> 20} MB"},
        503: {"model": Problem, "description": "The store is down. Send it again"},
    },
)
DomainName = Annotated[str, Path(max_length=limits.LABEL)]


class EventBatch(Body):
    events: list[LiveEvent]


class ItemBatch(Body):
    items: list[LiveItem]


@router.post("/events", response_model=EventsAdded)
def add_events(batch: EventBatch, visit: ServiceCaller) -> JsonResponse:
    """Store all of these events or none. The answer comes once they are on the disk."""
    return JsonResponse(visit.recommender.live.add_events(batch.events))


@router.put("/domains/{name}/items")
def put_items(name: DomainName, batch: ItemBatch, visit: ServiceCaller) -> ItemsPut:
    """Add items, or change the fields given: all of them or none."""
    return visit.recommender.live.put_items(name, batch.items)


@router.delete("/domains/{name}/users/{user:path}")
def erase_user(
    name: DomainName, user: Annotated[str, Path(max_length=limits.TEXT)], visit: ServiceCaller
) -> Erased:
    """Erase a user's events, ratings, tags and attributes, in every domain of the community."""
    from segue.domains.erasing import erase_user  # which loads Polars

    return erase_user(visit.home, name, user)
