# Probabilities as text and as logarithms. strtod and printf are several times slower, and depend on the locale.

from libc.math cimport M_LN10, M_LOG10E, NAN, exp, floor, log

from smt._ext.widths cimport i64, u64

cdef enum:
    LOG_FLOOR = -100   # Moses's
    DIGITS = 6         # significant ones, as Moses writes them


cdef inline bint is_digit(char character) noexcept nogil:
    return c"0" <= character <= c"9"


cdef inline const char* parse_count(const char* at, const char* stop, i64* count) noexcept nogil:
    """Read digits, and give where they end, or NULL if there is none. Very large counts all come out alike."""
    if at == stop or not is_digit(at[0]):
        return NULL
    count[0] = 0
    while at < stop and is_digit(at[0]):
        count[0] = min(10 * count[0] + at[0] - c"0", <i64>1 << 30)
        at += 1
    return at


cdef inline float parse_log(const char* at, const char* stop) noexcept nogil:
    """The floored logarithm of a decimal number, or NaN if the text, which is not empty, is no number of 0 or more."""
    cdef u64 mantissa = 0
    cdef i64 exponent = 0, written = 0
    cdef bint after_point = False, any_digit = False, negative
    at += at[0] == c"+"
    while at < stop and (is_digit(at[0]) or (at[0] == c"." and not after_point)):
        if at[0] == c".":
            after_point = True
        elif mantissa < <u64>1 << 56:
            mantissa, exponent, any_digit = 10 * mantissa + (at[0] - c"0"), exponent - after_point, True
        else:
            exponent += not after_point
        at += 1
    if at + 1 < stop and (at[0] == c"e" or at[0] == c"E"):
        negative = at[1] == c"-"
        at = parse_count(at + 1 + (negative or at[1] == c"+"), stop, &written)
        exponent += -written if negative else written
    if at != stop or not any_digit:
        return NAN
    if not mantissa:
        return LOG_FLOOR
    while mantissa % 10 == 0:  # so that 1.000 gives exactly 0
        mantissa, exponent = mantissa // 10, exponent + 1
    return max(log(<double>mantissa) + exponent * M_LN10, <double>LOG_FLOOR)


cdef inline char* put_count(char* at, u64 count) noexcept nogil:
    cdef char* end = at + 1
    cdef u64 rest = count
    while rest >= 10:
        rest //= 10
        end += 1
    at = end
    while True:
        at -= 1
        at[0] = c"0" + count % 10
        count //= 10
        if not count:
            return end


cdef inline char* put_exp(char* at, float logarithm) noexcept nogil:
    """Write exp(logarithm) as printf's %g would, in at most 16 characters, and give where they end."""
    if not logarithm > -700:
        return put_count(at, 0)
    cdef double decimal = min(<double>logarithm, 700.0) * M_LOG10E
    cdef int exponent = <int>floor(decimal), place
    cdef u64 mantissa = <u64>(exp((decimal - exponent) * M_LN10) * 1e5 + 0.5)
    cdef char digits[DIGITS]
    if mantissa >= 1000000:
        mantissa, exponent = 100000, exponent + 1
    put_count(digits, mantissa)
    cdef bint scientific = exponent < -4 or exponent >= DIGITS
    cdef int units = 0 if scientific else exponent, last = DIGITS - 1
    while digits[last] == c"0":
        last -= 1
    for place in range(min(units, 0), max(last, units) + 1):
        if place == units + 1:
            at[0] = c"."
            at += 1
        at[0] = digits[place] if place >= 0 else c"0"
        at += 1
    if not scientific:
        return at
    at[0], at[1], at[2] = c"e", c"-" if exponent < 0 else c"+", c"0"
    return put_count(at + 2 + (-10 < exponent < 10), exponent if exponent > 0 else -exponent)
