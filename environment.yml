# conda env create -f environment.yml && conda activate regbook && regbook lab
name: regbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - dask>=2025.1
  - formulaic>=1.2
  - furo>=2024.8.6
  - ipykernel>=6.17.1
  - ipywidgets>=7.7.1
  - jupyterlab>=4.3
  - lazy-loader>=0.4
  - matplotlib-base>=3.10.7
  - myst-parser>=4
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.1
  - pandas>=3.0
  - patsy>=1.0
  - pillow>=11
  - platformdirs>=4.3
  - pyarrow>=19
  - rdata>=1.0
  - requests>=2.32
  - scikit-learn>=1.9
  - scipy>=1.15.3
  - snowballstemmer>=2.2
  - sphinx>=8.1
  - statsmodels>=0.15
  - tabulate>=0.9
  - threadpoolctl>=3.5
  - tqdm>=4.67
  - urllib3>=2.6.3
  - pip
  - pip:
      - -e .
      - sphinx-mathjax-offline>=0.0.2
