"""A request of the wrong shape, in sentences. FastAPI would send a list of records that repeat the input."""

from collections.abc import Mapping, Sequence
from typing import Any

_SAID = 3  # mistakes
_SENTENCES = {  # by pydantic's type of error
    "json_invalid": "The body is not JSON: {error}.",
    "missing": "{field} is missing.",
    "extra_forbidden": "There is no field named {field}.",
    "less_than_equal": "{field} must be {le:,.12g} or less.",
    "greater_than_equal": "{field} must be {ge:,.12g} or more.",
    "too_long": "{field} may hold {max_length:,} at most.",
    "string_too_long": "{field} may be {max_length:,} characters long at most.",
    "string_too_short": "{field} must not be empty.",
}


def in_words(mistakes: Sequence[Mapping[str, Any]]) -> str:
    return " ".join(map(_sentence, mistakes[:_SAID]))


def _sentence(mistake: Mapping[str, Any]) -> str:
    field = ".".join(map(str, mistake["loc"][1:])) or "The body"
    if sentence := _SENTENCES.get(mistake["type"]):
        return sentence.format(field=field, **mistake.get("ctx", {}))
    subject, should, wanted = mistake["msg"].partition(" should ")
    return f"{field} must {wanted}." if should else f"{field}: {subject}."
