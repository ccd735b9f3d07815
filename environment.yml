name: choicefit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cmdstan=2.39
  - pip
  - pip:
      - snakemake>=9.27,<10
      - cmdstanpy>=1.3,<2
      - arviz-stats[xarray]>=1.3,<2
      - numpy>=2.2,<3
      - scipy>=1.15,<2
      - pandas>=3,<4
      - pydantic>=2.11,<3
      - pyyaml>=6
      - orjson>=3.10
      - pooch>=1.8
      - python-calamine>=0.12
      - pyarrow>=17
      - h5netcdf[h5py]>=1.6
      - filelock>=3.16
      - psutil>=6
      - tqdm>=4.66
      # For tests and lint
      - pytest>=8
      - pytest-xdist>=3.6
      - hypothesis>=6.100
      - openpyxl>=3.1
      - ruff>=0.17,<0.18
      - snakefmt>=2.1,<2.2
      - mypy>=2.5,<2.6
      - types-psutil
      - types-PyYAML
      - types-tqdm
