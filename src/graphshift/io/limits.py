"""How much a file may ask of the readers. docs/formats.md states these limits."""

from graphshift.core.errors import InputError

FREELY_UNPACKED = 2**27
MAX_RATIO = 200
MAX_UNPACKED = 2**36
MAX_COLUMNS = 2**24
MAX_NESTING = 64
MAX_SMILES = 5000


def check_unpacked(unpacked: int, packed: int) -> None:
    """Refuse data that swells far more than real data does."""
    if unpacked > min(max(FREELY_UNPACKED, MAX_RATIO * packed), MAX_UNPACKED):
        raise InputError(
            f"{packed:,} bytes unpack to {unpacked:,}, past the limit ({MAX_RATIO} times the packed size, "
            f"and {MAX_UNPACKED >> 30} GiB in all); if the data is genuine, save it uncompressed"
        )


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"there are {count:,} columns, past the limit of {MAX_COLUMNS:,}")
