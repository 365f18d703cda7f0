"""`require`: get all of a notebook's data in its first cell."""

from collections.abc import Sequence

from regbook.datastore import needs
from regbook.datastore.catalogue import look_up
from regbook.datastore.loading import cached_or_found
from regbook.datastore.missing import MissingDataError, explain, reading_meanwhile

__all__ = ["require"]


def require(*names: str, optional: str | Sequence[str] = ()) -> None:
    """Get these data sets now, or raise one error that names all that are lacking, and the cures.

    A lack of `optional` ones is only reported. A notebook's cell that opens with `%%needs NAME`
    is then skipped, and the others run. `NAME` may be the start of several, as `movielens` is.

    >>> require("pima", "iris")
    """
    extras = [optional] if isinstance(optional, str) else optional
    datasets = [look_up(name) for name in (*names, *extras)]
    lacking: dict[str, str] = {}
    failed_hosts: dict[str, str] = {}
    for dataset in datasets:
        try:
            if not dataset.shipped:
                cached_or_found(dataset, failed_hosts)
        except MissingDataError as error:
            lacking[dataset.name] = error.reasons
    needs.register({dataset.name: dataset.name not in lacking for dataset in datasets})
    if lacking.keys() & set(names):
        raise MissingDataError(explain(lacking) + reading_meanwhile())
    if lacking:
        print(f"{needs.SOME_SKIPPED}\n{explain(lacking)}")
