"""Limits that refuse a request at once, where it would otherwise exhaust a laptop."""

MAX_BYTES = 6e9
MAX_COLUMNS = 30_000


def require_memory(size: float, what: str, cure: str) -> None:
    """Refuse `what` if its `size` in bytes is over the limit."""
    if size > MAX_BYTES:
        raise ValueError(
            f"{what} would need {size / 1e9:,.1f} GB of memory; "
            f"the limit is {MAX_BYTES / 1e9:.0f} GB. {cure}"
        )


def require_columns(count: int, cure: str) -> None:
    """Refuse a formula that expands to too many columns."""
    if count > MAX_COLUMNS:
        raise ValueError(
            f"The formula would need up to {count:,} columns; the limit is {MAX_COLUMNS:,}. {cure}"
        )
