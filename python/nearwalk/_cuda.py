"""Whether CUDA can be used. Importing this points the engine at the NVRTC in Python's own environment."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from . import _native


@dataclass(frozen=True)
class CudaStatus:
    available: bool
    detail: str
    """The GPU's name, or why it cannot be used and what would fix that."""

    def __bool__(self) -> bool:
        return self.available


def cuda_status() -> CudaStatus:
    """Starts CUDA, if it has not started, and says how that went. The current GPU stays as it is."""
    return CudaStatus(*_native.cuda_status())


def _offer_nvrtc() -> None:
    nvidia, torch = find_spec("nvidia"), find_spec("torch")
    # On Windows, PyTorch keeps it among its own libraries.
    packages = [folder for spec in (nvidia, torch) if spec for folder in spec.submodule_search_locations or []]
    places = ("cu13/lib", "cuda_nvrtc/lib", "cu13/bin/x86_64", "cuda_nvrtc/bin", "lib")
    folders = [Path(package, place) for package in packages for place in places]
    # All of them, since only the engine knows which suits the driver and the GPU.
    if found := [str(folder) for folder in folders if any(folder.glob("*nvrtc-builtins*"))]:
        os.environ.setdefault("NEARWALK_NVRTC_DIR", os.pathsep.join(found))


_offer_nvrtc()
