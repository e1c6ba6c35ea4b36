"""A Parquet file as the CSV that it would be exported to."""

from __future__ import annotations

import io
from pathlib import Path

from breakplay.errors import BreakplayError, missing_extra

_MOST_CELLS = 60_000_000


def as_csv(file: Path, limit: int) -> bytes:
    try:
        import pyarrow  # type: ignore[import-untyped,import-not-found,unused-ignore]
        from pyarrow import csv, parquet
    except ImportError:
        raise missing_extra(f"Reading {file.name}", "parquet") from None
    text = io.BytesIO()
    try:
        with parquet.ParquetFile(file) as source:
            flat = [f.name for f in source.schema_arrow if not pyarrow.types.is_nested(f.type)]
            about = source.metadata
            sizes = (about.row_group(n).total_byte_size for n in range(about.num_row_groups))
            is_large = about.num_rows * len(flat) > _MOST_CELLS or sum(sizes) > limit
            for batch in () if is_large else source.iter_batches(4096, columns=flat):
                csv.write_csv(batch, text, csv.WriteOptions(include_header=not text.tell()))
                if is_large := text.tell() > limit:
                    break
    except (pyarrow.ArrowException, OSError) as error:
        raise BreakplayError(f"{file} cannot be read as Parquet: {error!s:.200}") from None
    if is_large:
        raise BreakplayError(f"{file} unpacks to over the limit of {limit >> 20} MiB.")
    return text.getvalue()
