"""The token counts of one model call."""

from typing import NamedTuple, Self


class _TokenTotals(NamedTuple):
    input_tokens: int
    output_tokens: int


class Usage(_TokenTotals):
    """A pair of totals. The two cache counts are subsets of `input_tokens`, and are attributes, not tuple items."""

    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __new__(
        cls, input_tokens: int, output_tokens: int, cache_read_tokens: int = 0, cache_write_tokens: int = 0
    ) -> Self:
        usage = super().__new__(cls, input_tokens, output_tokens)
        usage.cache_read_tokens = cache_read_tokens
        usage.cache_write_tokens = cache_write_tokens
        return usage
