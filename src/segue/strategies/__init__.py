"""Ways of scoring a domain's items for a profile: one small interface, and one module a strategy."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
