"""The level's own picture, which the spec may name."""

from __future__ import annotations

import base64
import io
from typing import Any, NamedTuple

from PIL import Image, UnidentifiedImageError

from breakplay.errors import SpecError
from breakplay.spec import Spec

_LONGEST_SIDE = 2048
_MOST_PIXELS = 80_000_000


class Picture(NamedTuple):
    image: Image.Image
    bounds: list[float]
    """The position at its top left corner, and then at its bottom right."""

    def for_the_page(self) -> dict[str, Any]:
        self.image.save(file := io.BytesIO(), "WEBP", quality=85)
        source = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
        return {"source": source, "bounds": self.bounds}


def level_picture(spec: Spec) -> Picture | None:
    """Raises `SpecError` if it cannot be read."""
    if not spec.map.picture:
        return None
    file = spec.folder / spec.map.picture
    try:
        with Image.open(file, formats=("PNG", "JPEG", "GIF", "BMP", "WEBP")) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise ValueError(f"it has over {_MOST_PIXELS:,} pixels, which is the limit")
            bounds = spec.map.bounds or [0, 0, *image.size]
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            return Picture(image.convert("RGBA"), bounds)
    except UnidentifiedImageError:
        cause = "it is not a PNG, JPEG, GIF, BMP or WebP"
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise SpecError(f"{spec.name}, [map] picture: cannot read {file}: {cause}.")
