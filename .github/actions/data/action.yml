name: Data
description: Point REGBOOK_DATA at the source files, and download only those that no run has kept.

runs:
  using: composite
  steps:
    - id: kept
      uses: actions/cache/restore@v5
      with:
        path: .data/sources
        key: data-${{ hashFiles('data/catalogue.toml') }}
        restore-keys: data-
        enableCrossOsArchive: true
    - if: steps.kept.outputs.cache-hit != 'true'
      shell: bash
      run: python -m pip install --quiet -c constraints.txt . && python -m regbook fetch
      env:
        REGBOOK_CACHE: .data
    - if: steps.kept.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: .data/sources
        key: ${{ steps.kept.outputs.cache-primary-key }}
        enableCrossOsArchive: true
    - shell: bash
      run: echo "REGBOOK_DATA=$GITHUB_WORKSPACE/.data/sources" >> "$GITHUB_ENV"
