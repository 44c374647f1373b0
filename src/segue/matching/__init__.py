"""Names, ids, tags, places and free text to articles and items. `Matcher` is the one resolver.

Each name is imported on first use, so that parsing a title does not load the stemmer or the gazetteer.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
