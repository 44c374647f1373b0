"""The routes that list the kept builds, and choose the live one."""

from typing import Annotated, Any

from fastapi import APIRouter, Path

from segue.recommender import kept
from segue.web import limits
from segue.web.service import ServiceCaller

router = APIRouter(prefix="/builds", tags=["Builds"])

Record = dict[str, Any]


@router.get("")
def list_builds(visit: ServiceCaller) -> dict[str, list[Record]]:
    """As `segue builds --json`."""
    return {"builds": [record.to_json() for record in kept.list_builds(visit.home)]}


@router.post("/rollback")
def roll_back(visit: ServiceCaller) -> Record:
    """Return to the build that was live before this one."""
    return kept.roll_back(visit.home).to_json()


@router.post("/{id}/use")
def use_build(id: Annotated[str, Path(max_length=limits.LABEL)], visit: ServiceCaller) -> Record:
    """Make a build live."""
    return kept.use_build(visit.home, id).to_json()
