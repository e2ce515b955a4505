"""A log or a dump folder as compressed bytes, to be kept inside another file."""

import io
import lzma
import tempfile
from dataclasses import dataclass

from irlens.core.reading.logs.source import CHUNK, Source
from irlens.core.records.source import InputError

# Each dump mostly repeats the last, so a window that spans several counts for more than effort does.
_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": 16 << 20}]


@dataclass(frozen=True, slots=True)
class PackedLog:
    xz: bytes
    size: int  # once unpacked
    folders: tuple[tuple[int, tuple[str, ...]], ...] = ()  # as in `Source`; they are only labels

    @classmethod
    def of(cls, source: Source) -> "PackedLog":
        packer = lzma.LZMACompressor(filters=_FILTERS)
        pieces = [packer.compress(source.read(at, at + CHUNK)) for at in range(0, source.size, CHUNK)]
        return cls(b"".join([*pieces, packer.flush()]), source.size, tuple(source.folders.items()))

    def unpack(self) -> Source:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (the source closes it)
        try:
            with lzma.open(io.BytesIO(self.xz)) as stream:
                while file.tell() <= self.size and (chunk := stream.read(CHUNK)):
                    file.write(chunk)
            if file.tell() != self.size:
                raise EOFError
            file.seek(0)
        except (lzma.LZMAError, EOFError, OSError) as error:
            file.close()
            why = f"cannot be unpacked: {error.strerror}" if isinstance(error, OSError) else "is damaged"
            raise InputError(f"the log inside it {why}") from None
        source = Source(file)
        source.folders = dict(self.folders)
        return source
