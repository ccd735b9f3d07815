# ./run also holds these to the exact versions in conda.lock.
name: choicefit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cmdstan=2.39
  - pip
  - pip:
      - -r requirements.lock
