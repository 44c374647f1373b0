"""Setup's part of the vocabulary is a layer over the user's own, so that it can be taken off and made again.

Once another command has written the vocabulary, all that it holds counts as the user's.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from segue.storage import Edit
from segue.vocabulary.graph import stored_vocabulary

_VOCABULARY = "vocabulary"
_BENEATH = "setup/beneath"  # the user's own vocabulary
_LAYER = "setup/layer"  # names the file that setup last wrote


@contextmanager
def layer_over(edit: Edit, *, afresh: bool) -> Iterator[None]:
    """The block adds to the vocabulary. With `afresh` it finds there only the user's own, if any."""
    current = stored_vocabulary(edit)
    if current is None or current.complete:  # a whole Wikipedia gains no links, so none can go out of date
        edit.drop(_BENEATH)
    elif _LAYER not in edit or edit.open(_LAYER).meta["file"] != edit.files[_VOCABULARY]:
        edit.files[_BENEATH] = edit.files[_VOCABULARY]
    elif afresh and _BENEATH in edit:
        edit.files[_VOCABULARY] = edit.files[_BENEATH]
    elif afresh:
        edit.drop(_VOCABULARY)
    yield
    with edit.write(_LAYER) as part:
        part.meta["file"] = edit.files[_VOCABULARY]
