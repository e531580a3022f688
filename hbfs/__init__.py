"""Wrapper feature selection with metaheuristics."""

import lazy_loader

__version__ = "0.2.0"

# The public names are those of __init__.pyi, where editors read them too. Each is imported on
# first use, so that `hbfs --help` loads neither NumPy nor Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
