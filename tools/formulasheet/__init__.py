"""A registry of formulas that check themselves.

The names in __init__.pyi are the whole public API. Each is imported on first use, so that importing the
package costs next to nothing.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
