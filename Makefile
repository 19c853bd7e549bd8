# Shortcuts over CMake. Each installs what is missing first.
#
#   make                   build build/gpusim, optimised
#   make demo              simulate a kernel captured on an H100
#   make test              build and run the tests
#   make python            build the Python package in build/python/, for the python3 on the PATH
#   make wheel             make a wheel of it for pip, in build-static/
#   make install           install under PREFIX, by default /usr/local
#   make packages          make a tarball and a .deb with a static gpusim, in build-static/
#   make fuzz              fuzz each parser for SECONDS; TARGETS chooses among them
#   make playground        build build/playground.html, with Emscripten
#   make site              build the manual, the lessons, the playground and example reports as
#                          one static site, in build/site/
#   make test-sanitized    run the C++ tests under AddressSanitizer and UBSan
#   make test-packages     make the packages, and run each unpacked
#   make test-python       test the Python package
#   make test-wheel        install the wheel in a fresh environment, and run the notebooks there;
#                          with FROM_GIT=1, likewise what pip builds from the last commit
#   make test-pages        test the playground, the HTML reports and the site in Chromium
#   make test-slurm        test sweeps on a Slurm of one node, which it starts and stops
#   make benchmark         measure speed and memory
#   make lint              check the format and run the linters, as CI does
#   make format            reformat the sources
#   make docs              rewrite the reference tables and the lessons' outputs in docs/
#
#   make presets           rewrite configs/ from the probes' rows in kernels/probes/results
#   make studies           rewrite the tables and plots of docs/what-if.md and docs/chiplets.md
#   make validation        rewrite the errors in docs/validation.md and docs/programs.md
#   make bottlenecks       rank the resources of each of the suite's kernels again, by sensitivity
#   make check-validation  fail if the errors, or those of a few full-size cases, have grown, or if
#                          a bottleneck disagrees with those rankings
#   make full-size         rewrite the errors in docs/full-size.md; needs nvcc and nvdisasm.
#                          TRACES=FOLDER keeps the traces there, and uses those that it has
#
# PRESET=debug, sanitize, threads or static builds in build-PRESET. WERROR=ON makes warnings errors.

PRESET ?= release
WERROR ?= OFF
PREFIX ?= /usr/local
SECONDS ?= 60
JOBS ?= $(shell nproc)
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
DEMO_TRACE := traces/h100/transpose_tiled.gtrace
PROBE_ROWS := kernels/probes/results
# Only Debian's own Python sees Debian's Selenium. The environment of environment.yml has both.
SELENIUM_PYTHON ?= $(if $(wildcard $(CONDA_PREFIX)/include/toml++),python3,/usr/bin/python3)
# Tools and packages for the python3 on the PATH, which scripts/python-environment installs.
PYTHON_ENVIRONMENT = $(CURDIR)/.cache/python-$(shell python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
CONFIGURE = cmake --preset $(PRESET) -DGPUSIM_WARNINGS_AS_ERRORS=$(WERROR) --log-level=WARNING

.PHONY: all benchmark configure demo test test-sanitized playground test-pages lint format docs clean
.PHONY: install packages test-packages fuzz presets studies test-slurm validation check-validation
.PHONY: full-size configure-python python test-python wheel test-wheel site bottlenecks
.NOTPARALLEL:

all: configure
	@cmake --build --preset $(PRESET) --parallel $(JOBS) --target gpusim

configure:
	@scripts/install-packages build
	@$(CONFIGURE) -DGPUSIM_PYTHON=OFF >/dev/null

# What CMake found of another Python is forgotten.
configure-python:
	@scripts/install-packages build
	@scripts/python-environment build "$(PYTHON_ENVIRONMENT)"
	@$(CONFIGURE) -DGPUSIM_PYTHON=ON -U 'nanobind_DIR' -U '*Python_*' \
	  -DPython_EXECUTABLE="$(PYTHON_ENVIRONMENT)/bin/python" >/dev/null

demo: all
	$(BUILD)/gpusim run $(DEMO_TRACE)

test: configure
	@cmake --build --preset $(PRESET) --parallel $(JOBS)
	@ctest --preset $(PRESET) --parallel $(JOBS)

test-sanitized: all
	@scripts/install-packages sanitizers
	@$(MAKE) --no-print-directory configure PRESET=sanitize
	@cmake --build --preset sanitize --parallel $(JOBS) --target unit_tests
	@ctest --preset sanitize --parallel $(JOBS) --label-regex unit
	@tests/same_results_test.sh $(BUILD)/gpusim build-sanitize/gpusim

python: configure-python
	@cmake --build --preset $(PRESET) --parallel $(JOBS) --target gpusim_python
	@python3 -B -E scripts/lend_packages.py "$(PYTHON_ENVIRONMENT)" $(BUILD)/python
	@echo 'To import gpusim: export PYTHONPATH=$(CURDIR)/$(BUILD)/python'

test-python: python
	@scripts/python-environment test "$(PYTHON_ENVIRONMENT)"
	@PYTHONPATH="$(CURDIR)/$(BUILD)/python" python3 -B -c 'import gpusim; gpusim.presets()'
	@PYTHONPATH="$(CURDIR)/$(BUILD)/python" PATH="$(CURDIR)/$(BUILD):$$PATH" \
	  "$(PYTHON_ENVIRONMENT)/bin/python" -B -m pytest -q

# It is built where the static program is, whose objects it shares.
wheel:
	@scripts/install-packages build
	@scripts/python-environment build "$(PYTHON_ENVIRONMENT)"
	@rm -f build-static/gpusim-*.whl
	@CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) "$(PYTHON_ENVIRONMENT)/bin/python" -m pip wheel --quiet \
	  --no-build-isolation --no-deps --no-index --config-settings=build-dir=build-static \
	  --wheel-dir build-static .
	@ls build-static/gpusim-*.whl

test-wheel: all wheel
	@scripts/python-environment test "$(PYTHON_ENVIRONMENT)"
	@CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) tests/wheel_test.sh $(BUILD)/gpusim "$(PYTHON_ENVIRONMENT)" \
	  build-static/gpusim-*.whl $(if $(FROM_GIT),"git+file://$(CURDIR)@$$(git rev-parse HEAD)")

install: configure
	@cmake --build --preset $(PRESET) --parallel $(JOBS) --target installable
	@cmake --install $(BUILD) --prefix "$(PREFIX)" --strip

packages:
	@$(MAKE) --no-print-directory configure PRESET=static
	@cmake --build --preset static --parallel $(JOBS) --target package

test-packages: all packages
	@tests/packages_test.sh $(BUILD)/gpusim build-static

fuzz:
	@scripts/install-packages sanitizers
	@$(MAKE) --no-print-directory configure PRESET=fuzz
	@cmake --build --preset fuzz --parallel $(JOBS) --target fuzzer
	@fuzz/run build-fuzz $(SECONDS) $(TARGETS)

playground:
	@scripts/install-packages playground
	@$(MAKE) --no-print-directory configure
	@cmake --build --preset $(PRESET) --parallel $(JOBS) --target playground

site: playground
	@scripts/install-packages site
	@python3 -B scripts/build_site.py $(BUILD)

test-pages: site
	@scripts/install-packages browser
	@GPUSIM_BUILD=$(BUILD) $(SELENIUM_PYTHON) -B -m unittest discover -s tests/render -p '*_test.py'

test-slurm: all
	@scripts/install-packages slurm
	@scripts/with_slurm.py --max-array-size 3 python3 -B tests/analysis/sweep/slurm_test.py $(BUILD)/gpusim

benchmark: configure
	@cmake --build --preset $(PRESET) --parallel $(JOBS) --target benchmark
	$(BUILD)/bench/benchmark
	$(BUILD)/bench/benchmark traces/h100/*.gtrace
	$(BUILD)/bench/benchmark --executing
	$(BUILD)/bench/benchmark --program

lint: configure-python
	@scripts/install-packages lint
	@scripts/python-environment test "$(PYTHON_ENVIRONMENT)"
	@scripts/lint check $(BUILD) "$(PYTHON_ENVIRONMENT)/bin/python"

format:
	@scripts/install-packages lint
	@scripts/lint format $(BUILD)

docs: all
	@cmake -DGPUSIM=$(BUILD)/gpusim -P cmake/ReferenceDocs.cmake
	@python3 -B scripts/check_docs.py --update $(BUILD)/gpusim

# Each preset is built into the program, and h200 is told apart from the new h100. The
# machine of h100.csv is the host of every preset, so no other gives its link.
presets: all
	$(BUILD)/gpusim calibrate --from $(PROBE_ROWS)/h100.csv -o configs/h100.toml
	@$(MAKE) --no-print-directory all
	cat $(PROBE_ROWS)/h200.csv kernels/programs/results/h200/probe.csv >$(BUILD)/h200.csv
	$(BUILD)/gpusim calibrate --from $(BUILD)/h200.csv -o configs/h200.toml --differences --no-link
	@$(MAKE) --no-print-directory docs

studies: all
	@rm -rf docs/studies
	@python3 -B scripts/check_docs.py --update $(BUILD)/gpusim docs/what-if.md docs/chiplets.md

validation: all
	@cmake --build --preset $(PRESET) --parallel $(JOBS) --target parity_plot
	@scripts/validate_suite.py --gpusim $(BUILD)/gpusim
	@scripts/validate_programs.py --gpusim $(BUILD)/gpusim

check-validation: all
	@scripts/validate_suite.py --gpusim $(BUILD)/gpusim --check
	@scripts/validate_programs.py --gpusim $(BUILD)/gpusim --check
	@scripts/validate_full_size.py --gpusim $(BUILD)/gpusim --check
	@scripts/check_bottlenecks.py --gpusim $(BUILD)/gpusim

bottlenecks: all
	@scripts/check_bottlenecks.py --gpusim $(BUILD)/gpusim --record

full-size: all
	@scripts/validate_full_size.py --gpusim $(BUILD)/gpusim $(if $(TRACES),--traces "$(TRACES)")

clean:
	rm -rf $(BUILD)
