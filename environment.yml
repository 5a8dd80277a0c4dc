# conda env create -f environment.yml && conda activate rififi && make reproduce BIN=
# conda-forge supplies Python and the build tools. pip supplies the very pins that `make` installs,
# because the committed notebooks' outputs are compared digit by digit.
name: rififi
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - make
  - cxx-compiler  # for isotree, which has no wheels
  - pip:
      - --requirement requirements.txt
      - --requirement requirements-peers.txt
      - --editable .
