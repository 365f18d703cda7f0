"""What is compared, and how much faster than its fastest peer it should be.

Each comparison is a function of that name in its module. It returns, or yields, `(ours, peers)`:
a callable, and a dict of callables by name. They take no arguments and return their answers as
arrays. A third item, if there is one, marks the places where the answers must agree.
"""

from dataclasses import dataclass

MOVE = 0.030  # seconds for 95% of an explorer's moves
FIRST_PICTURE = 0.5  # seconds, on the book's data
MANY_ROWS = 100_000
SIZES = (1, 10, 100)  # multiples of the book's rows
GROWTH = 25  # Ten times the rows may cost this many times as much; n by n would cost 100.
THIN = 0.8  # Where a library fits, we may cost a quarter more than it does.
AT_ONCE = 1  # seconds for a refusal


@dataclass(frozen=True)
class Comparison:
    """`target` is a ratio of times, `memory` our limit in bytes, and `tolerance` is relative.

    A `large` comparison is run only when named. `rest` is the seconds of quiet before each call.
    """

    module: str
    work: str
    target: float | None = None
    tolerance: float = 1e-8
    memory: float | None = None
    large: bool = False
    rest: float = 0


def _in(module, **rows):
    return {name: Comparison(f"bench_{module}", *row) for name, row in rows.items()}


def _big(work, target, memory, large=True):
    return Comparison("bench_big_data", work, target, memory=memory, large=large)


COMPARISONS = (
    _in("sliders", slider_move_in_kernel=("A slider move, in the kernel", 10))
    | {
        # Four digits are shown. Without a rest, a press would queue behind the last one's messages.
        "key_press_to_picture": Comparison(
            "bench_sliders", "Key press to picture, in Chromium", 4, 1e-3, rest=0.3
        )
    }
    | _in(
        "knn",
        knn_repeated_rows=("`knn`, 223,874 flights with repeats, 3 predictors, k = 50", 3),
        knn_distinct_rows=("`knn`, the same flights jittered, so all distinct", 2),
        knn_five_predictors=("`knn`, distinct, 5 predictors", 2),
        knn_twenty_neighbours=("`knn`, distinct, 3 predictors, k = 20", 2),
        knn_ten_neighbours=("`knn`, distinct, 3 predictors, k = 10", 2),
        knn_two_neighbours=("`knn`, distinct, 3 predictors, k = 2", 1),
        knn_many_predictors=("`knn`, 4,601 emails, 57 predictors, k = 20", 1),
        knn_letters=("`knn`, 20,000 letters, 16 predictors", 1),
        choose_k=("`choose_k`, k up to 50, 20,000 rows", 30),
        local_linear=("Local-linear k-NN, 100,000 rows, with the search", 10),
    )
    | _in("simulations", coverage_tables=("Tables 3.1 and 3.2, 1,000 repetitions", 15))
    | _in(
        "ridge",
        ridge_currency=("`ridge_trace`, 100 values, 761 rows by 4",),
        ridge_tall=("`ridge_trace`, 100,000 by 20", 2),
        ridge_wide=("`ridge_trace`, 500 by 1,500", 2),
    )
    | _in(
        "elastic_net",
        lasso_cross_validation=(
            "`elastic_net`, cross-validated, 270 columns",
            0.5,
            5e-3,
        ),
        elastic_net_cross_validation=("The same, at `l1_ratio=0.5`", 0.5, 5e-3),
    )
    | _in(
        "stepwise",
        step_aic_bodyfat=("`step_aic`, bodyfat", 2),
        step_aic_bank=("`step_aic`, bank", 2),
    )
    | _in(
        "trees",
        tree_letters=("`tree`, 20,000 letters",),
        tree_letters_small_cp=("`tree`, the letters at cp = 0.00005", None, 1e-3),
        tree_flights=("`tree`, 223,874 flights",),
    )
    | _in(
        "mixed",
        mixed_intercepts=("`mixed`, `(1 \\| g)`, 100,000 rows in 20,000 groups", 2, 1e-3),
        mixed_slopes=("`mixed`, `(x \\| g)`, the same", 2, 1e-3),
        mixed_movielens=("`mixed`, MovieLens's users crossed with its films", 2, 1e-3),
        mixed_insteval=("`mixed`, 2,972 students crossed with 1,128 lecturers", 2, 1e-3),
        mixed_nested=("`mixed`, 100,000 rows in three nested groupings", 2, 1e-3),
        mixed_neighbours=("`mixed`, 20,000 groups, each crossed with 3 of 4,000", None, 1e-3),
    )
    | _in(
        "wrappers",
        lm=("`lm`, 100,000 rows", THIN),
        glm=("`glm`, 100,000 rows", THIN, 1e-6),
        nls=("`nls`, 100,000 rows", THIN, 1e-4),
        quantile_regression=("`quantile_regression`, 100,000 rows", THIN, 1e-3),
        mixed=("`mixed`, 100,000 rows", THIN, 1e-3),
        two_stage=("`two_stage`, 100,000 rows", THIN),
        lda=("`lda`, 100,000 rows", THIN),
        multinomial=("`multinomial`, 100,000 rows", THIN, 1e-6),
        pca=("`pca`, 100,000 rows", THIN),
        lasso_path=("`lasso_path`, 100,000 rows", THIN),
    )
    | _in("lab", lab_start=("From `regbook lab` to a slider that moves",))
    | _in("importing", import_regbook=("`import regbook`, in a new Python", 1))
    | {
        "big_lm_1m_resampled": _big("`big_lm`, 1 million resampled flights", 20, 1e9, large=False),
        "big_lm_7m_resampled": _big("`big_lm`, 7 million resampled flights", 2, 1e9),
        "big_lm_parquet_7m_resampled": _big("`big_lm`, 7 million from Parquet", None, 1e9),
        "big_lm_parquet_70m_resampled": _big("`big_lm`, 70 million from Parquet", None, 1e9),
        "big_lm_csv_7m_resampled": _big("`big_lm`, 7 million from CSV", None, 1e9),
        "big_lm_csv_70m_resampled": _big("`big_lm`, 70 million from CSV", None, 1e9),
        "knn_7m_resampled": _big("`knn`, 7 million resampled flights, k = 50", None, 4e9),
        "knn_7m_resampled_jittered": _big("`knn`, 7 million jittered flights", None, 4e9),
    }
)
