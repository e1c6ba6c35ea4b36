"""The level's own picture, which the spec may name."""

from __future__ import annotations

from PIL import Image, UnidentifiedImageError

from breakplay.errors import SpecError
from breakplay.spec import Spec

_LONGEST_SIDE = 4096
_MOST_PIXELS = 80_000_000


def check_picture(spec: Spec) -> None:
    level_picture(spec)


def level_picture(spec: Spec) -> Image.Image | None:
    """Raises `SpecError` if it cannot be read."""
    if not spec.map.picture:
        return None
    file = spec.folder / spec.map.picture.replace("\\", "/")
    try:
        with Image.open(file, formats=("PNG", "JPEG", "GIF", "BMP", "WEBP")) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise ValueError(f"it has over {_MOST_PIXELS:,} pixels, which is the limit")
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            return image.convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        if isinstance(error, UnidentifiedImageError):
            cause = "it is not a PNG, JPEG, GIF, BMP or WebP"
        raise SpecError(f"{spec.name}, [map] picture: cannot read {file}: {cause}.") from None
