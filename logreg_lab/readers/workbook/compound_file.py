"""Extract a stream from a Compound File, the container of an .xls workbook. calamine does not expose its streams."""

import struct
from collections.abc import Collection

import numpy as np

_HEADER_FORMAT = "<30xHH14xI4xII4xI"
_HEADER_FAT_SECTORS = slice(76, 512)
_ENTRY_FORMAT = "<64sH50xII4x"
_SECTOR_SHIFTS, _MINI_SECTOR_SHIFT = (9, 12), 6  # base-2 logarithms of the sizes
_MAX_SECTOR_INDEX = 0xFFFFFFFA  # larger values mark a free sector or the end of a chain


def read_stream(content: bytes, stream_names: Collection[str]) -> bytes:
    """Return the first stream with one of the lowercase `stream_names`, or no bytes if there is none."""
    shift, mini_shift, directory_start, mini_cutoff, mini_fat_start, difat_index = struct.unpack_from(
        _HEADER_FORMAT, content
    )
    if shift not in _SECTOR_SHIFTS or mini_shift != _MINI_SECTOR_SHIFT:
        raise ValueError(f"Invalid sector shifts: {shift} and {mini_shift}.")
    sectors = _split_sectors(content, 1 << shift)[1:]  # the header fills the first sector
    fat_indices = _parse_indices(content[_HEADER_FAT_SECTORS])
    for _ in sectors:  # bounds a cyclic chain
        if difat_index > _MAX_SECTOR_INDEX:
            break
        *more_indices, difat_index = _parse_indices(sectors[difat_index])
        fat_indices += more_indices
    fat = _parse_indices(b"".join(sectors[index] for index in fat_indices[: len(sectors)] if index < len(sectors)))
    entries = list(struct.iter_unpack(_ENTRY_FORMAT, _read_chain(sectors, fat, directory_start)))
    for name, name_length, start, size in entries:
        if name[:name_length].decode("utf-16-le", "replace").rstrip("\0").lower() in stream_names:
            if size < mini_cutoff:  # a short stream is stored within the root entry's stream
                mini_sectors = _split_sectors(_read_chain(sectors, fat, entries[0][2]), 1 << mini_shift)
                sectors, fat = mini_sectors, _parse_indices(_read_chain(sectors, fat, mini_fat_start))
            return _read_chain(sectors, fat, start)[:size]
    return b""


def _split_sectors(data: bytes, sector_size: int) -> list[memoryview]:
    """Return views of the consecutive sectors of `data`. Some programs do not pad the last one."""
    view = memoryview(data + bytes(-len(data) % sector_size))
    return [view[start : start + sector_size] for start in range(0, len(data), sector_size)]


def _parse_indices(data: bytes | memoryview) -> list[int]:
    """Return the 32-bit sector indices in `data`."""
    return list(np.frombuffer(data, "<u4").tolist())


def _read_chain(sectors: list[memoryview], fat: list[int], index: int) -> bytes:
    """Return the chain of sectors that starts at `index`. `fat` gives the successor of each sector."""
    chain: list[memoryview] = []
    while index <= _MAX_SECTOR_INDEX and len(chain) < len(sectors):
        chain.append(sectors[index])
        index = fat[index]
    return b"".join(chain)
