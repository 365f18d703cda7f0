"""Software Alchemy: fit each chunk of the rows by itself, and average."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regbook.common.arguments import require_whole
from regbook.common.text import some_of
from regbook.formula import Design
from regbook.formula.expressions import columns_of
from regbook.formula.groups_and_instruments import has_groups
from regbook.formula.response import ResponseKind, code_response
from regbook.formula.row_order import by_label
from regbook.formula.table import Table, as_frame
from regbook.models.assessment.any_model import AnyModel
from regbook.models.base.classifier import Classifier, winners
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.base.fit import Fit, copied_property
from regbook.models.base.least_squares import COLLINEAR, independent, qr_factor
from regbook.models.base.redundancy import broken_redundancies
from regbook.models.big.big_lm import big_lm
from regbook.models.big.dask_tasks import require_client, results, task
from regbook.models.regression.generalized import SeparationError
from regbook.models.regression.linear import lm

__all__ = ["chunk_average"]

_BLOCK_CELLS = 2**23
_CURE = "Use fewer chunks, keep shuffle=True, or merge rare levels."


def chunk_average(
    formula: str,
    data: pd.DataFrame,
    *,
    model: Any = lm,
    chunks: int = 16,
    shuffle: bool = True,
    seed: int = 0,
    client: Any = None,
    **options: Any,
) -> "ChunkAverage":
    """Fit `model` to each chunk of the rows, and average: partools' `calm` and `caknn` (12.1.1).

    `model` is `rb.lm`, `rb.glm`, `rb.knn`, an estimator or the like, and gets any `options`.
    The chunks are fitted on this machine's cores, or on the cluster of a `distributed.Client`.
    The complete rows are shuffled first, because the theory needs chunks that are alike. It also
    needs them to be independent, which rules out `rb.mixed`.

    For a model with one vector of coefficients, such as `lm`, `params` is the chunks' mean, with
    the standard errors of a mean of independent estimates. `predict` averages the chunks'
    predictions; for classes it takes a vote, with a tie going to the earliest class. All chunks
    share the whole table's levels, `scale` and `poly`. One that lacks a level has no say in any
    coefficient or prediction that needs it. A separated chunk is an error; with `allow_separation`,
    the coefficients that it cannot estimate are NaN.

    >>> fit = chunk_average("Petal.Width ~ Petal.Length", rb.load("iris"), chunks=3)
    >>> fit.params.round(1).tolist()
    [-0.4, 0.4]
    """
    require_client(client)
    if model is big_lm:
        raise TypeError("rb.big_lm() is exact, and needs no averaging. Call it on all the rows.")
    if hasattr(data, "to_delayed"):
        raise TypeError("Shuffling needs the rows in memory: give data.compute(), or use big_lm.")
    if seed != 0 and not shuffle:
        raise ValueError("seed sets how the rows are shuffled. Leave it out, or keep shuffle=True.")
    anything = AnyModel(model, formula, data, options)
    whole = anything.whole
    if whole.companion is not None and has_groups(formula):
        raise ValueError(
            "Random effects cannot be averaged over chunks: they would share groups, so the "
            "standard errors would be too small. Give all the rows to rb.mixed()."
        )
    require_whole("chunks", chunks, 1, len(whole))
    generator = np.random.default_rng(require_whole("seed", seed, 0))
    order = generator.permutation(by_label(whole.index)) if shuffle else np.arange(len(whole))
    anything.table = _columns_needed(anything)
    tasks = (
        task(partial(_fit, f"Chunk {number} of {chunks}"), anything.only(np.sort(members)))
        for number, members in enumerate(np.array_split(order, chunks), 1)
    )
    parts = list(results(tasks, client, "chunks", count=chunks))
    first = parts[0].fit
    anything.require_same_response(first.design)
    are_alike = all(
        p.is_comparable and p.fit.coding.columns.equals(first.coding.columns) for p in parts
    )
    kind = CoefficientAverage if isinstance(first, CoefficientFit) and are_alike else ChunkAverage
    settings = {"model": model, "chunks": chunks, "shuffle": shuffle, "seed": seed}
    return kind(whole, parts, client, settings | options)


class _Part(NamedTuple):
    """A chunk's fit, and the QR factor of its design if some of its columns were redundant.

    It `is_comparable` unless `scale` or its like learnt from this chunk alone.
    """

    fit: Any
    qr_factor: np.ndarray | None
    is_comparable: bool


def _columns_needed(model: AnyModel) -> pd.DataFrame:
    """Keep the columns that the formula or an option names."""
    named = columns_of(v for rows in _with_companion(model.whole) for v in rows.formula.mentioned)
    texts = [model.formula, *(value for value in model.options.values() if isinstance(value, str))]
    names = Table(model.table).names
    return model.table.loc[:, [n in named or any(n in text for text in texts) for n in names]]


def _with_companion(rows: Design) -> list[Design]:
    return [rows] if rows.companion is None else [rows, rows.companion]


def _with_response_like(whole: Design, part: Design) -> Design:
    """Code the whole table's response as a model coded it on some of the rows."""
    if part.classes is None:
        numbers = whole.y if whole.classes is None else whole.y.astype(float)  # True counts 1.
        return replace(whole, y=numbers, classes=None, kind=part.kind)
    kind: ResponseKind = "classes" if part.y.dtype == "category" else "binary"
    values = whole.y.array if whole.classes is not None else whole.y.to_numpy()
    coded, classes = code_response(whole.response, values, kind)
    y = pd.Series(coded, whole.index, name=whole.y.name)
    return replace(whole, y=y, classes=classes, kind=part.kind)


def _fit(name: str, chunk: AnyModel) -> _Part:
    """A chunk that alone gives other columns than the whole table's is fitted again, in those."""
    rows = chunk.whole
    try:
        fit, formula, _ = chunk.fit(np.arange(len(rows)))
        if not isinstance(fit, Fit):
            raise TypeError(f"model must return one fit, as rb.lm does; got {type(fit).__name__}.")
        if not fit.design.index.equals(rows.index):
            raise ValueError(
                "model must fit the rows just as it gets them. Prepare the data first."
            )
        learns = any(part.coding.memory for part in _with_companion(fit.design))
        if fit.formula == formula and (
            learns or not fit.coding.columns.equals(rows.coding.columns)
        ):
            fit, learns = fit.refit(_with_response_like(rows, fit.design)), False
    except SeparationError as error:
        raise SeparationError(
            f"{name}, of {len(rows):,} rows, is separated. A coefficient with no estimate in one "
            "chunk has no average. Use fewer chunks, or merge rare levels. "
            + str(error).partition(" Drop")[0]
        ) from None
    except ValueError as error:
        raise ValueError(
            f"{name}, of {len(rows):,} rows, cannot be fitted. {error} "
            f"Does the model fit all the rows together? {_CURE}"
        ) from None
    r = None if fit.kept.all() else qr_factor(fit.design.x.to_numpy())
    vars(fit.design).pop("x", None)  # The design matrix is large, and can be built again.
    return _Part(fit, r, not learns)


class ChunkAverage(Classifier):
    """The average of the chunks' `fits`."""

    def __init__(self, design: Design, parts: list[_Part], client: Any, options: dict) -> None:
        self._parts, self._options, self._client = parts, options, client
        self.fits = [part.fit for part in parts]
        self.title = f"{self.fits[0].title}, averaged over {len(parts):,} chunks"
        self.design = _with_response_like(design, self.fits[0].design)
        self.has_probabilities = self.fits[0].has_probabilities

    @copied_property
    def fittedvalues(self) -> pd.Series:
        """The prediction for each fitted row. Every chunk has to predict every row."""
        return self.predict(self._or_fitted(None))

    def predict(self, new: Any, *, interval: str | None = None) -> Any:  # type: ignore[override]
        """Average the chunks' predictions for each new row, or take their vote."""
        if interval is not None:
            return self._interval(self.design, 0, 0)
        if self.design.y.dtype != "category":
            rows, means = self._averaged("predict", new, None)
            return rows.spread(means[:, 0])
        rows, votes = self._averaged("predict", new, self.classes)
        return rows.spread(self._as_classes(winners(votes)))

    def predict_proba(self, new: Any = None) -> pd.DataFrame:
        """Average the chunks' class probabilities at each new row, or else at each fitted row."""
        classes = self._require_classes("predict_proba")
        rows, means = self._averaged("predict_proba", self._or_fitted(new), classes)
        return rows.spread(pd.DataFrame(means, columns=classes))

    def classify(self, new: Any = None) -> pd.Series:
        """Give the class that the chunks vote for; for a logit, the one likeliest on average."""
        if self.design.y.dtype == "category":
            return self.predict(self._or_fitted(new))
        classes = self._require_classes("classify")
        rows, means = self._averaged("predict_proba", self._or_fitted(new), classes)
        return rows.spread(self._as_classes(winners(means)))

    def can_predict(self, new: Any) -> np.ndarray:
        """Mark the new rows that some chunk can predict."""
        return np.any([_able(part, as_frame(new)) for part in self._parts], axis=0)

    def ranking_scores(self, new: Any = None) -> np.ndarray:
        """The mean probability, or else the share of the votes."""
        if self.has_probabilities:
            return self.mean_response(new)
        rows, votes = self._averaged("predict", self._or_fitted(new), self.classes)
        return rows.spread(votes[:, 1]).to_numpy()

    def _or_fitted(self, new: Any) -> Any:
        return self.design.data[self.design.complete] if new is None else new

    def _refit(self, design: Design) -> "ChunkAverage":
        options, table = self._options | design.weight_option, design.data[design.complete]
        return chunk_average(design.formula.text, table, client=self._client, **options)

    def _averaged(self, method: str, new: Any, classes: pd.Index | None) -> tuple[Any, np.ndarray]:
        """Return the new rows, and the mean answer of the chunks that can answer for each."""
        rows = self.design.encode(new)
        table = as_frame(new)[rows.complete]
        tasks = (task(_answers, part, method, table, classes) for part in self._parts)
        total, voices = np.zeros((len(rows), 1 if classes is None else len(classes))), 0
        for able, answers in results(tasks, self._client, "chunks", count=len(self._parts)):
            total[able] += answers
            voices = voices + able
        if not np.all(voices):
            raise ValueError(
                f"Row {rows.index[np.argmin(voices)]} cannot be predicted: no chunk had rows with "
                f"its levels, or its pattern of predictors. {_CURE}"
            )
        return rows, total / np.reshape(voices, (-1, 1))


def _able(part: _Part, new: pd.DataFrame) -> np.ndarray:
    """Mark the rows whose levels and pattern of predictors a chunk has seen."""
    fit = part.fit
    rows = fit.design.encode(new, drop_unseen=True)
    seen = np.ones(len(rows), bool)
    for v in fit.coding.formula.predictors:
        if v in fit.coding.levels:
            seen &= np.isin(rows.values[v].codes, fit.design.values[v].codes)
    if part.qr_factor is not None:
        seen &= ~broken_redundancies(part.qr_factor, fit.kept, rows.x.to_numpy()).any(axis=1)
    able = rows.complete.copy()
    able[rows.complete] = seen
    return able


def _answers(
    part: _Part, method: str, new: pd.DataFrame, classes: pd.Index | None
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the new rows that a chunk can predict, and give a number or a row of votes for each."""
    fit, able = part.fit, np.ones(len(new), bool)
    answers = [np.empty((0, 1 if classes is None else len(classes)))]
    step = max(_BLOCK_CELLS // len(fit.coding.columns), 1)
    for start in range(0, len(new), step):
        block, can = new.iloc[start : start + step], able[start : start + step]
        can &= _able(part, block)
        if can.any():
            answer = getattr(fit, method)(block[can])
            if classes is not None:
                answer = pd.get_dummies(answer) if answer.ndim == 1 else answer
                answer = answer.set_axis(list(answer.columns), axis=1)
                answer = answer.reindex(columns=classes, fill_value=0)
            answers.append(answer.to_numpy(float).reshape(len(answer), -1))
    return able, np.vstack(answers)


class CoefficientAverage(ChunkAverage, CoefficientFit):
    """Averaged coefficients. `chunk_params` has a row for each chunk, NaN where it has no say."""

    has_intervals = False

    def __init__(self, design: Design, parts: list[_Part], client: Any, options: dict) -> None:
        super().__init__(design, parts, client, options)
        self.ratio_name, self.averages = self.fits[0].ratio_name, self.fits[0].averages
        params = pd.DataFrame([fit.params for fit in self.fits])
        wanted = np.ones(params.shape[1], bool)
        qr_factors = [part.qr_factor for part in parts if part.qr_factor is not None]
        if len(qr_factors) == len(parts):
            wanted = independent(qr_factor(np.vstack(qr_factors)), len(wanted))[0]
        says = np.array([_estimable(part, wanted) for part in parts])
        if (lost := wanted & ~says.any(axis=0)).any():
            raise ValueError(
                f"No chunk can estimate {params.columns[lost][-1]!r}, though all the rows "
                f"together could. {_CURE}"
            )
        # Averaging only the chunks that are not separated would keep those that happen to differ.
        unbounded = params.columns.isin([name for fit in self.fits for name in fit.unbounded])
        self.unbounded, self.separated = params.columns[unbounded].tolist(), bool(unbounded.any())
        wanted, says = wanted & ~unbounded, says & ~unbounded
        self.chunk_params = params.where(says).set_axis(pd.RangeIndex(len(parts), name="chunk"))
        shares = says[:, wanted] / says[:, wanted].sum(axis=0)
        cov = sum(
            np.outer(share, share) * fit.cov_params().fillna(0).to_numpy()[wanted][:, wanted]
            for share, fit in zip(shares, self.fits, strict=True)
        )
        df = sum(fit.df_inference for fit in self.fits)
        self._set_estimates(self.chunk_params.mean(), np.asarray(cov), df)

    def _notes(self) -> list[str]:
        counts = self.chunk_params.count()[self.kept]
        short = [f"{name} ({n})" for name, n in counts[counts < len(self.fits)].items()]
        note = [f"Averaged over fewer chunks: {', '.join(short)}"] if short else []
        if self.separated:
            note.append(f"No estimate, as a chunk is separated: {some_of(self.unbounded, 8)}")
        return [*note, *super()._notes()]


def _estimable(part: _Part, wanted: np.ndarray) -> np.ndarray:
    """Mark the coefficients that mean in a chunk what they mean in the whole.

    A column that is redundant in this chunk alone leaves its effect with those that it follows
    from. So without the baseline level, the intercept and all that factor's dummies are spoilt.
    """
    kept = part.fit.kept
    says = kept & wanted
    if part.qr_factor is not None:
        sizes = np.linalg.norm(part.qr_factor, axis=0)
        columns = part.qr_factor / np.where(sizes, sizes, 1)
        relation = np.linalg.lstsq(columns[:, kept], columns[:, wanted & ~kept])[0]
        says[kept] &= (abs(relation) < COLLINEAR).all(axis=1)
    return says
