"""Converts numbers between their bits and their text in assembly."""

import math
import re
import struct
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_INTEGER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]+)|(0[0-7]*)|([1-9][0-9]*))")
_DECIMAL = re.compile(r"([-+]?)((?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?)")
_HEX_FLOAT = re.compile(r"(?ai)([-+]?)0x(?=\.?[0-9a-f])([0-9a-f]*+)\.?([0-9a-f]*)p([-+]?[0-9]{1,5})")
# These bounds are beyond every format's range. Exact arithmetic outside them would only be slow.
_MAX_EXPONENT, _TINY, _HUGE = 1100, Decimal("1e-330"), Decimal("1e330")
_STRUCT_CODES = {16: "<e", 32: "<f", 64: "<d"}


class IntFormat(NamedTuple):
    width: int
    signed: bool

    def parse(self, text: str) -> int:
        """Returns a literal's bits, sign-extended to whole words. Raises ValueError with the cause."""
        match = _INTEGER.fullmatch(text)
        if not match:
            raise ValueError(f"'{text}' is not an integer")
        sign, hexadecimal, octal, decimal = match.groups()
        value = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)
        if sign == "-":
            value = -value
        elif self.signed and hexadecimal and value >> self.width == 0:
            value = to_signed(value, self.width)
        lowest = -(1 << self.width - 1) if self.signed else 0
        if not lowest <= value < lowest + (1 << self.width):
            kind = "signed" if self.signed else "unsigned"
            raise ValueError(f"{text} does not fit in a {self.width}-bit {kind} integer")
        return value % (1 << 32 * word_count(self))

    def spell(self, bits: int) -> str:
        return str(to_signed(bits, self.width) if self.signed else bits)


class FloatFormat(NamedTuple):
    width: int
    fraction_bits: int
    has_infinity: bool = True

    @property
    def bias(self) -> int:
        return (1 << self.width - self.fraction_bits - 2) - 1

    @property
    def infinity(self) -> int:
        return 2 * self.bias + 1 << self.fraction_bits

    def parse(self, text: str) -> int:
        """Returns a literal's bits, as spirv-as gives them. Raises ValueError with the cause."""
        if match := _HEX_FLOAT.fullmatch(text):
            sign, whole, fraction, exponent = match.groups()
            digits = int(whole + fraction, 16)
            scale = max(int(exponent) - 4 * len(fraction), -_MAX_EXPONENT - digits.bit_length())
            value = digits * Fraction(2) ** min(scale, _MAX_EXPONENT)
            bits = self._encode(value, truncate=True)
            if bits >> self.width - 1:
                bits = self.infinity
        elif match := _DECIMAL.fullmatch(text):
            sign, exact = match[1], Decimal(match[2])
            value = Fraction(min(exact, _HUGE)) if exact > _TINY else Fraction(0)
            if self.width < 32:  # spirv-as reads these as 32-bit floats, then truncates
                value = FLOAT32._decode(FLOAT32._encode(value, truncate=False))
            bits = self._encode(value, truncate=self.width < 32)
            if bits >= (self.infinity if self.has_infinity else (1 << self.width - 1) - 1):
                raise ValueError(f"{text} does not fit in a {self.width}-bit float")
        else:
            raise ValueError(f"'{text}' is not a floating-point number")
        return bits | (sign == "-") << self.width - 1

    def spell(self, bits: int) -> str:
        magnitude = bits % (1 << self.width - 1)
        if self.width >= 32 and magnitude < self.infinity:
            return shortest_decimal(bits, self.width).removesuffix(".0")
        # Hexadecimal is exact, and reads the top exponent like any other: 0x1p+128 is infinity.
        value = self._decode(magnitude)
        exponent = _binary_exponent(value) if value else 0
        digits = f"{int(value / Fraction(2) ** exponent * (1 << 52)):014x}"
        mantissa = f"{digits[0]}.{digits[1:]}".rstrip("0").rstrip(".")
        return f"{'-' if bits != magnitude else ''}0x{mantissa}p{exponent:+}"

    def _encode(self, value: Fraction, truncate: bool) -> int:
        """Encodes a magnitude, rounding once from the exact value.

        Going through a double would round twice.
        """
        if not value:
            return 0
        exponent = max(_binary_exponent(value), 1 - self.bias)
        scaled = value / Fraction(2) ** (exponent - self.fraction_bits)
        return (exponent + self.bias - 1 << self.fraction_bits) + (int(scaled) if truncate else round(scaled))

    def _decode(self, magnitude: int) -> Fraction:
        exponent, fraction = divmod(magnitude, 1 << self.fraction_bits)
        significand = fraction | bool(exponent) << self.fraction_bits
        return significand * Fraction(2) ** (max(exponent, 1) - self.bias - self.fraction_bits)


NumberFormat = IntFormat | FloatFormat

WORD = IntFormat(32, signed=False)
FLOAT32 = FloatFormat(32, 23)
# By width and FPEncoding.
FLOAT_FORMATS = {
    (16, ""): FloatFormat(16, 10),
    (32, ""): FLOAT32,
    (64, ""): FloatFormat(64, 52),
    (16, "BFloat16KHR"): FloatFormat(16, 7),
    (8, "Float8E4M3EXT"): FloatFormat(8, 3, has_infinity=False),
    (8, "Float8E5M2EXT"): FloatFormat(8, 2),
}


def _binary_exponent(value: Fraction) -> int:
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return exponent if value >= Fraction(2) ** exponent else exponent - 1


def word_count(number: NumberFormat) -> int:
    return (number.width + 31) // 32


def split_words(bits: int, number: NumberFormat) -> list[int]:
    return [bits >> 32 * index & 0xFFFFFFFF for index in range(word_count(number))]


def to_signed(bits: int, width: int) -> int:
    bits %= 1 << width
    return bits - (1 << width) if bits >> width - 1 else bits


@lru_cache(4096)
def float_from_bits(bits: int, width: int) -> float:
    value: float = struct.unpack(_STRUCT_CODES[width], bits.to_bytes(width // 8, "little"))[0]
    return value


def float_to_bits(value: float, width: int) -> int:
    try:
        return int.from_bytes(struct.pack(_STRUCT_CODES[width], value), "little")
    except OverflowError:
        return float_to_bits(math.copysign(math.inf, value), width)


@lru_cache(4096)
def shortest_decimal(bits: int, width: int) -> str:
    """Returns the fewest digits that read back as this finite float, directly or through a double."""
    value = float_from_bits(bits, width)
    if width == 64 or (float(value).is_integer() and abs(value) < 1e9):
        return repr(value)
    # 16-bit floats get the digits of the same 32-bit value, since some readers truncate to 16 bits.
    bits = float_to_bits(value, 32)
    for digits in range(1, 9):
        near = float(f"{value:.{digits}g}")
        neighbours = (math.nextafter(near, -math.inf), math.nextafter(near, math.inf))
        if all(float_to_bits(each, 32) == bits for each in neighbours):
            return repr(near)
    return repr(float(f"{value:.9g}"))
