"""From the text of a formula to its response and terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from formulaic.errors import FormulaicError

from regbook.formula.expressions import Expression
from regbook.formula.terms import expand
from regbook.formula.tokens import Token, tokenize

Term = tuple[Expression, ...]

_OPERATORS = {"+", "-", "*", "/", ":", "^", "**", "(", ")", ".", "0", "1"}


@dataclass(frozen=True)
class Formula:
    """A parsed formula.

    `variables` are all that the right-hand side mentions: as in R, a row must be complete in each,
    even in one that `- x` removes. `swept` are the variables in use that only `.` brought in.
    `ending` is what follows the terms: random effects, or a bar and some instruments.
    """

    text: str
    response: Expression | None
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Expression, ...]
    variables: tuple[Expression, ...]
    swept: tuple[Expression, ...]
    ending: str = ""

    @property
    def predictors(self) -> list[Expression]:
        """The variables that the terms use, each once."""
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    @property
    def inputs(self) -> list[Expression]:
        """What a prediction needs: the predictors and the offsets."""
        return [*self.predictors, *self.offsets]

    @property
    def in_use(self) -> list[Expression]:
        """The variables whose values matter: any response, and the `inputs`."""
        return [self.response, *self.inputs] if self.response else self.inputs

    @property
    def mentioned(self) -> list[Expression]:
        """The variables that a row must have: any response, and the `variables`."""
        return [variable for variable in (self.response, *self.variables) if variable]

    @property
    def factor_columns(self) -> set[str]:
        """The columns in use that stand in `factor()`."""
        return {name for variable in self.in_use for name in variable.factor_columns}


def term_label(term: Term) -> str:
    """Name a term as R does: `a`, `a:b`."""
    return ":".join(variable.label for variable in term)


def sides(text: str) -> tuple[str, str]:
    """Split a formula at its tilde."""
    if not isinstance(text, str):
        raise TypeError(
            f'The formula comes first and is text, such as "y ~ x"; got {type(text).__name__}.'
        )
    tildes = [token for token in tokenize(text) if token[:2] == ("symbol", "~")]
    if len(tildes) != 1:
        raise ValueError(f'A formula has one "~", as in "y ~ x"; got {text!r}.')
    return text[: tildes[0].start], text[tildes[0].end :]


def parse(text: str, columns: Sequence[str]) -> Formula:
    """Parse an R formula, in which `.` stands for the `columns` that the response does not use."""
    left, right = sides(text)
    response = Expression.parse(left) if left.strip() else None
    others = [name for name in columns if not (response and name in response.columns)]
    pieces = list(_pieces(right))
    _refuse_lone_powers(pieces)
    _refuse_arithmetic(pieces)

    numbers: dict[Expression, int] = {}
    dot: list[int] = []
    for piece in pieces:
        if isinstance(piece, Expression):
            numbers.setdefault(piece, len(numbers))
        elif piece == ".":
            dot = [numbers.setdefault(Expression.column(name), len(numbers)) for name in others]
    skeleton = " ".join(p if isinstance(p, str) else f"v{numbers[p]}" for p in pieces)
    try:
        expanded, intercept = expand(skeleton, dot)
    except (FormulaicError, TypeError):  # formulaic's TypeError: nesting within no terms at all
        raise ValueError(
            f"Cannot read the formula {text!r}. Join its terms with +, close each bracket, and "
            "put a name with spaces or signs between backticks: `my name`."
        ) from None

    variables = tuple(numbers)
    offsets = tuple(variable for variable in variables if variable.function == "offset")
    terms = [tuple(variables[number] for number in term) for term in expanded]
    terms = [term for term in terms if term != (response,) and set(term).isdisjoint(offsets)]
    swept = {variable for term in terms for variable in term}.difference(pieces)
    swept_in_order = tuple(variable for variable in variables if variable in swept)
    return Formula(text, response, tuple(terms), intercept, offsets, variables, swept_in_order)


def _pieces(right_side: str) -> Iterator[Expression | str]:
    """Split a right-hand side into its variables and the operators between them."""
    tokens = iter(tokenize(right_side))
    previous = ""
    seen: dict[tuple[str, ...], Expression] = {}
    if not right_side.strip():
        raise ValueError('The formula has nothing after "~". Name predictors, or write "y ~ 1".')
    for token in tokens:
        if token.kind == "function":
            source = right_side[token.start : _end_of_call(tokens, len(right_side))]
            words = tuple(word.text for word in tokenize(source))
            yield seen.setdefault(words, Expression.parse(source))
        elif token.kind == "column":
            yield Expression.column(token.text)
        elif token.text in _OPERATORS or (previous in ("^", "**") and token.text.isdigit()):
            yield token.text.replace("**", "^")
        elif token.text == "|":
            raise ValueError(
                'Only rb.mixed(), for "(1 | group)", and rb.two_stage(), for instruments, take a '
                "formula with a bar. Call one of them directly."
            )
        else:
            raise ValueError(
                f"{token.text!r} cannot stand among the terms of {right_side.strip()!r}. Put "
                "arithmetic and comparisons inside I(), as in I(2 * x), and a name that starts "
                "with a digit between backticks."
            )
        previous = token.text


def _end_of_call(tokens: Iterator[Token], end_of_text: int) -> int:
    depth = 0
    for token in tokens:
        if token.kind == "symbol":
            depth += (token.text == "(") - (token.text == ")")
        if depth == 0:
            return token.end
    return end_of_text


def _refuse_lone_powers(pieces: list[Expression | str]) -> None:
    """R reads `x^2` as plain `x`, which is never what the writer meant."""
    for piece, following in pairwise(pieces):
        if isinstance(piece, Expression) and following == "^":
            raise ValueError(
                f"Among terms, ^ means interactions. For a power, write I({piece.text}^2)."
            )


def _refuse_arithmetic(pieces: list[Expression | str]) -> None:
    """Let 0 and 1 stand only alone, for the intercept: `1/x` and `(x - 1)` look like arithmetic."""
    depth = 0
    for before, piece, after in zip(["+", *pieces], pieces, [*pieces[1:], "+"], strict=False):
        depth += (piece == "(") - (piece == ")")
        if piece in ("0", "1") and before != "^" and (depth or {before, after} & {"*", "/", ":"}):
            raise ValueError(
                f"Among terms, {piece} only sets the intercept, so it stands alone and outside any "
                "brackets. Put arithmetic inside I(), as in I(1 / x) and I(x - 1)."
            )
