"""Subquadratic conversion between int and decimal text. int() and str() reject long values."""

from decimal import MAX_EMAX, MAX_PREC, Context, Decimal

_MAX_DIRECT_DIGITS = 600
_MAX_DIRECT_BITS = 2000


def parse_integer(text: str) -> int:
    if len(text) <= _MAX_DIRECT_DIGITS:
        return int(text)
    if text.startswith("-"):
        return -parse_integer(text[1:])
    half = len(text) // 2
    scale: int = 10**half
    return parse_integer(text[:-half]) * scale + parse_integer(text[-half:])


def format_integer(value: int) -> str:
    return str(_convert_to_decimal(value, Context(prec=MAX_PREC, Emax=MAX_EMAX)))


def _convert_to_decimal(value: int, context: Context) -> Decimal:
    if value.bit_length() <= _MAX_DIRECT_BITS:
        return Decimal(value)
    half = value.bit_length() // 2
    high, low = value >> half, value & ((1 << half) - 1)
    return context.fma(
        _convert_to_decimal(high, context),
        context.power(2, half),
        _convert_to_decimal(low, context),
    )
