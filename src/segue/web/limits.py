"""The most that one request may ask for."""

BODY = 4 << 20  # bytes of JSON
UPLOAD = 4 << 30  # bytes of export files
TEXT = 2000  # characters in a title or another value: room for any URL
LABEL = 100  # in the name of a domain, a strategy or an attribute
TOP = 1000
OFFSET = 10_000
PROFILE = 10_000  # titles or ids in one list
CONCEPTS = 20  # in each of `require`, `forbid`, `where` and `boost`
COLUMNS = 100  # in `fields`
AUDIENCE = 100_000  # members
BATCH = 1000  # profiles
BATCH_RESULTS = 100_000  # profiles times `offset` and `top`, and times the ids of `among`
UNKNOWN_TITLES = 500  # in a batch, where each costs a search for near titles
