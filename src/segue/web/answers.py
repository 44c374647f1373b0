"""The shapes of the API's answers, for the OpenAPI document. The tests hold real answers to them."""

from typing import Literal

from pydantic import BaseModel

from segue.log import Interest, NameMatch, SourceSummary


class Meaning(BaseModel):
    """What a title was taken to mean. `article` is null where nothing fits, or several fit equally."""

    text: str
    article: str | None
    choices: list[str]
    tied: bool


class Problem(BaseModel):
    """`detail` names the cause and the remedy. `meanings` comes when no title could be read."""

    detail: str
    cause: str = ""
    meanings: list[Meaning] = []


class Reason(BaseModel):
    """`path` runs by links from the like to the result. It is empty where taste alone is the reason."""

    liked: str
    path: list[str]
    category: str | None
    share: float


class Result(BaseModel):
    article: str
    title: str
    score: float
    url: str | None
    reasons: list[Reason]


class Recommendations(BaseModel):
    domain: str
    results: list[Result]
    meanings: list[Meaning]
    unmatched: list[str]
    notes: list[str]


class MemberRecommendations(Recommendations):
    user: str | int | None


class Batch(BaseModel):
    answers: list[MemberRecommendations]


class Suggestion(BaseModel):
    article: str
    title: str
    domains: list[str]
    year: int | None
    creator: str


class Suggestions(BaseModel):
    results: list[Suggestion]


class Narrowing(BaseModel):
    """Give `concept` to `require` or `forbid`."""

    concept: str
    label: str
    items: int


class Card(Result):
    year: int | None
    creator: str


class Discovery(BaseModel):
    domain: str
    results: list[Card]
    meanings: list[Meaning]
    unmatched: list[str]
    notes: list[str]
    narrowings: list[Narrowing]


class Domain(BaseModel):
    """`matched` items have an article in the vocabulary, or tags that do."""

    name: str
    kind: str
    items: int
    matched: int
    members: int
    ratings: int
    credit: str
    terms: str


class Domains(BaseModel):
    domains: list[Domain]
    vocabulary: dict[str, int | str]
    strategies: list[str]
    starter: bool
    notes: list[str]


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Overview(BaseModel):
    """`activity` counts events by source, then by the first day of the month."""

    person: str
    sources: list[SourceSummary]
    activity: dict[str, dict[str, int]]
    others: list[str]


class Interests(BaseModel):
    interests: dict[str, list[Interest]]


class Matches(BaseModel):
    matches: list[NameMatch]


class Forgotten(BaseModel):
    events: int
