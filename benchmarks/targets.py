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
OURS = 2  # Where the algorithm is ours, we aim at twice the peer's speed.
THIN = 0.8  # Where a library does the work, we may cost a quarter more than it does.
WAIT = 10  # seconds to run a chapter, or to rebuild a course's site
AT_ONCE = 1  # seconds for a refusal


@dataclass(frozen=True)
class Comparison:
    """`target` is a ratio of times, `memory` our limit in bytes, and `tolerance` is relative.

    A `large` comparison is run only when named. `rest` is the seconds of quiet before each call.
    `jobs` says how many jobs a call does, ours and the peer's, where the time is for one.
    """

    module: str
    target: float
    work: str
    tolerance: float = 1e-8
    memory: float | None = None
    large: bool = False
    rest: float = 0
    jobs: tuple[int, int] = (1, 1)


def _in(module, target, **rows):
    return {name: Comparison(f"bench_{module}", target, *row) for name, row in rows.items()}


def _big(work, memory, large=True):
    return Comparison("bench_big_data", OURS, work, memory=memory, large=large)


COMPARISONS = (
    _in("sliders", OURS, slider_move_in_kernel=("A slider move, in the kernel",))
    | {
        # Four digits are shown. Without a rest, a press would queue behind the last one's messages.
        "key_press_to_picture": Comparison(
            "bench_sliders", OURS, "Key press to picture, in Chromium", 1e-3, rest=0.3
        ),
        "homework_class": Comparison(
            "bench_homework", 10, "`regbook homework mark`, for each of 200", jobs=(200, 4)
        ),
    }
    | _in(
        "knn",
        OURS,
        knn_repeated_rows=("`knn`, 223,874 flights with repeats, 3 predictors, k = 50",),
        knn_distinct_rows=("`knn`, the same flights jittered, so all distinct",),
        knn_five_predictors=("`knn`, distinct, 5 predictors",),
        knn_twenty_neighbours=("`knn`, distinct, 3 predictors, k = 20",),
        knn_ten_neighbours=("`knn`, distinct, 3 predictors, k = 10",),
        knn_two_neighbours=("`knn`, distinct, 3 predictors, k = 2",),
        knn_many_predictors=("`knn`, 4,601 emails, 57 predictors, k = 20",),
        knn_letters=("`knn`, 20,000 letters, 16 predictors",),
        choose_k=("`choose_k`, k up to 50, 20,000 rows",),
        local_linear=("Local-linear k-NN, 100,000 rows, with the search",),
    )
    | _in("simulations", OURS, coverage_tables=("Tables 3.1 and 3.2, 1,000 repetitions",))
    | _in(
        "ridge",
        OURS,
        ridge_currency=("`ridge_trace`, 100 values, 761 rows by 4",),
        ridge_tall=("`ridge_trace`, 100,000 by 20",),
        ridge_wide=("`ridge_trace`, 500 by 1,500",),
    )
    | _in(
        "stepwise",
        OURS,
        step_aic_bodyfat=("`step_aic`, bodyfat",),
        step_aic_bank=("`step_aic`, bank",),
    )
    | _in(
        "trees",
        OURS,
        tree_letters=("`tree`, 20,000 letters",),
        tree_letters_small_cp=("`tree`, the letters at cp = 0.00005", 1e-3),
        tree_flights=("`tree`, 223,874 flights",),
    )
    | _in(
        "mixed",
        OURS,
        mixed_intercepts=("`mixed`, a random intercept, 100,000 rows in 20,000 groups", 1e-3),
        mixed_slopes=("`mixed`, the same with a random slope", 1e-3),
        mixed_movielens=("`mixed`, MovieLens's users crossed with its films", 1e-3),
        mixed_insteval=("`mixed`, 2,972 students crossed with 1,128 lecturers", 1e-3),
        mixed_nested=("`mixed`, 100,000 rows in three nested groupings", 1e-3),
        mixed_neighbours=("`mixed`, 20,000 groups, each crossed with 3 of 4,000", 1e-3),
    )
    | _in(
        "million",
        OURS,
        million_knn=("`knn`, a million rows, predicting 100,000",),
        million_tree=("`tree`, a million rows", 1e-3),
    )
    | {
        "big_lm_1m_resampled": _big("`big_lm`, 1 million resampled flights", 1e9, large=False),
        "big_lm_7m_resampled": _big("`big_lm`, 7 million resampled flights", 1e9),
        "big_lm_parquet_7m_resampled": _big("`big_lm`, 7 million from Parquet", 1e9),
        "big_lm_parquet_70m_resampled": _big("`big_lm`, 70 million from Parquet", 1e9),
        "big_lm_csv_7m_resampled": _big("`big_lm`, 7 million from CSV", 1e9),
        "big_lm_csv_70m_resampled": _big("`big_lm`, 70 million from CSV", 1e9),
        "knn_7m_resampled": _big("`knn`, 7 million resampled flights, k = 50", 4e9),
        "knn_7m_resampled_jittered": _big("`knn`, 7 million jittered flights", 4e9),
    }
    | _in(
        "elastic_net",
        THIN,
        lasso_cross_validation=("`elastic_net`, cross-validated, 270 columns", 5e-3),
        elastic_net_cross_validation=("The same, at `l1_ratio=0.5`", 5e-3),
    )
    | _in(
        "wrappers",
        THIN,
        lm=("`lm`, 100,000 rows",),
        glm=("`glm`, 100,000 rows", 1e-6),
        nls=("`nls`, 100,000 rows", 1e-4),
        quantile_regression=("`quantile_regression`, 100,000 rows", 1e-3),
        two_stage=("`two_stage`, 100,000 rows",),
        lda=("`lda`, 100,000 rows",),
        multinomial=("`multinomial`, 100,000 rows", 1e-6),
        pca=("`pca`, 100,000 rows",),
        lasso_path=("`lasso_path`, 100,000 rows",),
    )
    | _in(
        "million",
        THIN,
        multinomial_letters=("`multinomial`, 26 letters by 32 columns", 1e-3),
        million_lm=("`lm`, a million rows",),
        million_poisson=("`glm`, Poisson, a million", 1e-6),
        million_clustered=("`robust`, 5,000 clusters, a million",),
        million_influence=("`influence`, a million", 1e-6),
        million_intervals=("Prediction intervals, a million",),
        million_anova=("`anova`, a million", 1e-6),
        million_vif=("`vif`, a million",),
        million_cross_validate=("`cross_validate` of `lm`, a million",),
        million_roc=("`roc`, a million",),
        million_confusion=("`confusion`, a million",),
        million_multinomial=("`multinomial`, a million", 1e-5),
        million_one_vs_all=("`one_vs_all`, a million", 1e-5),
        million_lda=("`lda`, a million", 1e-4),
        million_pca=("`pca`, a million",),
    )
    | _in("lab", THIN, lab_start=("From `regbook lab` to a slider that moves",))
    | _in("importing", THIN, import_regbook=("`import regbook`, in a new Python",))
)
