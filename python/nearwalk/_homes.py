"""Tensors come in as arrays, and their results go back to the same device. PyTorch is never imported for this."""

import sys
from typing import Any, TypeAlias

import numpy as np

#: A `torch.device`, or `None` for NumPy.
Home: TypeAlias = Any


def home_of(value: object) -> Home:
    torch = sys.modules.get("torch")
    return value.device if torch is not None and isinstance(value, torch.Tensor) else None


def on_host(value: Any) -> Any:
    """A tensor may be on a GPU, need gradients, or have a type that NumPy lacks. Anything else stays as it is."""
    if home_of(value) is None:
        return value
    value = value.detach().cpu()
    return (value.float() if value.is_floating_point() and value.element_size() < 4 else value).numpy()


def at_home(value: Any, home: Home) -> Any:
    """An array of numbers as a tensor there, and likewise those in a dictionary."""
    if home is None:
        return value
    if isinstance(value, dict):
        return {key: at_home(item, home) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "buif":
        return sys.modules["torch"].from_numpy(value if value.flags.writeable else value.copy()).to(home)
    return value
