"""What the `regbook` command does: lab, fetch, verify, lecture and site."""
