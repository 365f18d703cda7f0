"""`python -m regbook`, for when the `regbook` command is not on the path."""

import sys

from regbook.cli import main

sys.exit(main())
