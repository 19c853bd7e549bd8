# Everything that `make`, `make demo` and `make test` need, for someone without root:
#   micromamba create -f environment.yml && micromamba activate gpusim
name: gpusim
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - clangxx
  - cmake>=3.25
  - ninja
  - make
  - python>=3.11
  - libboost-devel
  - fmt
  - spdlog
  - tomlplusplus
  - nlohmann_json
  - xxhash
  - zstd
  - liblzma-devel
  - libarchive
  - rapidjson
  - catch2
  - rapidcheck
  # For tracing machine code with no GPU.
  - cuda-nvcc-tools
  - cuda-nvdisasm
  # For `make site`, which also needs Emscripten on the PATH.
  - mkdocs>=1.4,<2
  - mkdocs-material
  # For `make test-pages`, which also needs Emscripten, chromium and chromedriver on the PATH.
  - selenium
