"""The routes about people: who is signed in, and what each person of a household shares."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from segue.web.bodies import Body
from segue.web.service import Caller
from segue.web.tokens import LONGEST_NAME, Tokens

router = APIRouter(tags=["People"])


class Person(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    person: str
    """The name of their log, as `of` and `with` take it."""
    name: str
    """What to call them."""
    shares: dict[str, str]
    """Each source that others may see, with `friends` or `public`."""


class SignedIn(BaseModel):
    """With no token, all is empty. Only a person is told of `people`, who include themselves."""

    person: str | None = None
    name: str | None = None
    service: str | None = None
    people: list[Person] = []


class Renaming(Body):
    name: Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]


@router.get("/me")
def signed_in(visit: Caller) -> SignedIn:
    """Whose token this is, and what each person here shares."""
    if visit.caller.person is None:
        return SignedIn(service=visit.caller.service)
    tokens = Tokens(visit.home)
    people = [Person(**each._asdict()) for each in tokens.household(visit.person)]
    return SignedIn(person=visit.person, name=tokens.name_of(visit.person), people=people)


@router.patch("/me")
def rename(renaming: Renaming, visit: Caller) -> SignedIn:
    """Change the name that the others see."""
    Tokens(visit.home).rename(visit.person, renaming.name)
    return signed_in(visit)
