"""A camera and a line laser as a rangefinder."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from rangeline._core import (
    CameraSettings,
    Cloud,
    Error,
    Frame,
    Laser,
    LaserPlane,
    Lens,
    Mesh,
    Motion,
    Mounting,
    Pipeline,
    Point,
    Ranger,
    Result,
    Rig,
    Scan,
    Settings,
    Source,
    SourceHealth,
    SourceWarning,
    Sweep,
    SweepReport,
    SweepSettings,
    Turntable,
    __version__,
    load_rig,
    make_mesh,
    open_source,
    save_rig,
)

__all__ = [
    "CameraSettings",
    "Cloud",
    "Error",
    "Frame",
    "Laser",
    "LaserPlane",
    "Lens",
    "Mesh",
    "Motion",
    "Mounting",
    "Pipeline",
    "Point",
    "Ranger",
    "Result",
    "Rig",
    "Scan",
    "Settings",
    "Source",
    "SourceHealth",
    "SourceWarning",
    "Sweep",
    "SweepReport",
    "SweepSettings",
    "Turntable",
    "__version__",
    "load_rig",
    "make_mesh",
    "open_source",
    "save_rig",
    "sweep",
]


def sweep(
    sources: str | os.PathLike[str] | int | Sequence[str | os.PathLike[str] | int],
    rig: Rig | None = None,
    *,
    refine: bool | None = None,
    clean: bool | None = None,
    progress: Callable[[str, float], object] | None = None,
    **options: Any,  # noqa: ANN401  (Sweep.scan() declares their types.)
) -> Cloud:
    """Ranges and joins a [NAME=]SOURCE or a list of them, as 'rangeline sweep' does.

    The other keywords are those of Sweep.scan(). Pass the cloud to make_mesh() for a mesh.
    An exception has the scans so far as its attribute `sweep`, since a live run cannot be repeated.
    """
    collected = Sweep()
    try:
        collected.scan(sources, rig, progress=progress, **options)
        return collected.join(refine=refine, clean=clean, progress=progress)
    except BaseException as error:
        error.sweep = collected  # type: ignore[attr-defined]
        raise
