# Finds out when a new release of Python or of a dependency breaks a notebook.
name: Newest releases

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
          check-latest: true
      - uses: ./.github/actions/data
      - run: .ci/run
        env:
          CONSTRAINTS: /dev/null

  addresses:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install -c constraints.txt .
      - run: python scripts/check_addresses.py

  # Colab's kernel and widgets, which regbook must not replace.
  hosted:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: ./.github/actions/data
      - run: python -m pip install ipykernel==6.17.1 ipywidgets==7.7.1 ipython==7.34.0 ".[test]"
      - run: python -m pytest -n auto tests/explore
      - run: regbook verify
