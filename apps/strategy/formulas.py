"""Arithmetic that a model wrote, worked out in Decimal and within bounds."""

import ast
import decimal
import operator
import re
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from functools import lru_cache

LONGEST = 2_000
MOST_TERMS = 400
LONGEST_KEY_WORDS = 6
LARGEST = Decimal(10) ** 15

_CONTEXT = decimal.Context(prec=28, Emax=60, Emin=-60)
_SPELLINGS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "{": "", "}": "", "$": ""})
_NAME = re.compile(r"\b\d*[^\W\d]\w*")
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PHRASE = re.compile(r"\b[^\W\d]\w*(?:[ -]\w+)+")
_PERCENTAGE = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?) ?%")
# Python would read max(0, sales - 1,500) as three numbers, and 12.000 as twelve.
_GROUPED = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3}|\.\d\d0)(?!\w)")
_OPERATORS: dict[type[ast.AST], Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def _whole(rounding: str) -> Callable[[Decimal], Decimal]:
    # Without the first rounding, ceil(2 / 3 * 3) would be 3.
    return lambda number: round(number, 10).to_integral_value(rounding)


def _round(number: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), decimal.ROUND_HALF_UP)


_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "_min": min,
    "_max": max,
    "_ceil": _whole(decimal.ROUND_CEILING),
    "_floor": _whole(decimal.ROUND_FLOOR),
    "_round": _round,
}


class Unworkable(Exception):
    """Why a formula has no result."""


def as_key(text: object) -> str:
    """One spelling for "Tee price", "tee-price" and "teePrice"."""
    return "_".join(_WORD.findall(_HUMP.sub("_", str(text)).lower()))


def tidy(formula: str, keys: Collection[str]) -> str:
    """With its keys spelled as the table spells them, even those written as several words."""
    if len(formula) > LONGEST:
        raise Unworkable("its formula is too long")
    return _PHRASE.sub(lambda phrase: _joined(phrase[0], keys), _plain(formula))


def _joined(phrase: str, keys: Collection[str]) -> str:
    """Reads the longest keys out of "tee-price-tee-cost", and leaves other hyphens as minus."""
    pieces = re.split("([ -])", phrase)
    read = ""
    while pieces:
        ends = range(min(len(pieces), 2 * LONGEST_KEY_WORDS - 1), 0, -2)
        end = next((end for end in ends if "_".join(pieces[:end:2]) in keys), 1)
        read += "_".join(pieces[:end:2]) + "".join(pieces[end : end + 1])
        pieces = pieces[end + 1 :]
    return read


def renamed(formula: str, names: Mapping[str, str]) -> str:
    return _NAME.sub(lambda name: names.get(name[0], name[0]), formula)


def names_in(formula: str) -> set[str]:
    """The words of a formula, even one that cannot be read."""
    return set(_NAME.findall(_plain(formula)))


@lru_cache(maxsize=4096)
def keys_in(formula: str) -> frozenset[str]:
    nodes = list(ast.walk(parse(formula)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in called)
    return frozenset(name.id[1:] for name in names)


def terms(formula: str) -> list[str | None]:
    """What the formula adds or subtracts: a key, or None for anything else."""

    def of(node: ast.expr) -> list[str | None]:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            return of(node.left) + of(node.right)
        return [node.id[1:] if isinstance(node, ast.Name) else None]

    return of(parse(formula))


def evaluate(formula: str, values: Mapping[str, Decimal]) -> Decimal:
    """The result, given a value for each of `keys_in(formula)`."""
    try:
        with decimal.localcontext(_CONTEXT):
            result = _value(parse(formula), values)
    except ZeroDivisionError:
        raise Unworkable("it divides by zero") from None
    except ArithmeticError, TypeError:
        raise Unworkable("its formula has no result") from None
    if abs(result) >= LARGEST:
        raise Unworkable("its result is too large")
    return result


@lru_cache(maxsize=4096)
def _plain(formula: str) -> str:
    signs = formula.translate(_SPELLINGS).lstrip("= ")
    signs = _PERCENTAGE.sub(lambda number: f"{(Decimal(number[1]) / 100).normalize():f}", signs)
    return _NAME.sub(lambda name: as_key(name[0]), signs)


@lru_cache(maxsize=4096)
def parse(formula: str) -> ast.expr:
    if len(formula) > LONGEST:
        raise Unworkable("its formula is too long")
    if grouped := _GROUPED.search(_plain(formula)):
        raise Unworkable(f"{grouped[0]} in its formula can be read in two ways")
    try:
        # The underscore lets a key be one of Python's own words, such as `yield`.
        tree = ast.parse(_NAME.sub(r"_\g<0>", _plain(formula)), mode="eval").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise Unworkable("its formula cannot be read") from None
    if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > MOST_TERMS:
        raise Unworkable("its formula is too long")
    return tree


def _value(node: ast.expr, values: Mapping[str, Decimal]) -> Decimal:
    match node:
        case ast.Constant(int() | float() as number):
            return Decimal(str(number))
        case ast.Name(name):
            return values[name[1:]]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand, values))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, values), _value(right, values))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*[_value(argument, values) for argument in arguments])
    raise Unworkable("its formula is not plain arithmetic")
