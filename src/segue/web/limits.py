"""The most that one request may ask for."""

BODY = 4 << 20  # bytes of JSON
UPLOAD = 4 << 30  # bytes of export files
TEXT = 2000  # characters in a title or another value: room for any URL
LABEL = 100  # in the name of a domain, a strategy or an attribute
TOP = 1000
PROFILE = 10_000  # titles in each of `like`, `dislike` and `exclude`
CONCEPTS = 20  # in each of `require` and `forbid`
BATCH = 1000  # profiles
BATCH_RESULTS = 100_000  # profiles times `top`
UNKNOWN_TITLES = 500  # in a batch, where each costs a search for near titles
