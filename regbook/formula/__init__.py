"""From an R formula and a DataFrame to checked numbers. The only place that reads a user's data."""

from regbook.formula.designs import Design as Design
from regbook.formula.designs import design as design
from regbook.formula.rows import Rows as Rows
