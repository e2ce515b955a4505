"""Integer division that rounds up, or towards zero."""


def ceil_div(number: int, divisor: int) -> int:
    return -(-number // divisor)


def truncating_div(number: int, divisor: int) -> int:
    return abs(number) // abs(divisor) * (1 if (number < 0) == (divisor < 0) else -1)


def truncating_rem(number: int, divisor: int) -> int:
    return number - divisor * truncating_div(number, divisor)


def round_up(number: int, multiple: int) -> int:
    return ceil_div(number, multiple) * multiple
