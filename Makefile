# Each target first installs the system packages that it needs.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PYTHON ?= python3

VENV = .venv/bin
WITH_PYTHON = -DSKEWFIT_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/python"
CXX_FILES = $(shell git ls-files '*.cpp' '*.hpp')
# From version 22 on it skips system headers, which more than halves its time.
CLANG_TIDY ?= clang-tidy-22
R_LIBRARY = build/r-library
# R compiles its binding itself, so CMake's list of commands lacks those files.
R_CXX_FLAGS = -std=c++20 -Icore/include -Icore/src -isystem $$(Rscript -e 'cat(R.home("include"))') \
  -idirafter $$(Rscript -e 'cat(system.file("include", package = "cpp11"))')

.PHONY: program demo test sanitize lint format dist bench r-install r-test r-check
.NOTPARALLEL:

# The command, as build/release/bin/skewfit.
program:
	scripts/setup.sh build test
	cmake --preset release
	cmake --build --preset release --parallel $(JOBS) --target skewfit_cli

demo: program
	build/release/bin/skewfit fit examples/policies.csv 'I(cost/years) ~ age + zone' \
	  --family tweedie --exposure years

.venv/installed: pyproject.toml
	scripts/setup.sh python
	$(PYTHON) -m venv .venv
	$(VENV)/pip install --quiet 'pip>=25.1'
	$(VENV)/pip install --quiet --group test --group lint
	touch $@

define build_and_test
	scripts/setup.sh build test
	cmake --preset $(1) $(2)
	cmake --build --preset $(1) --parallel $(JOBS)
	ctest --preset $(1) --parallel $(JOBS) --no-tests=error
endef

test: .venv/installed
	scripts/setup.sh browser
	$(call build_and_test,release,$(WITH_PYTHON))
	$(MAKE) r-test
	$(VENV)/pytest --quiet
	cmake --install build/release --component library --prefix build/prefix
	cmake -S examples/cmake -B build/example -G Ninja -DCMAKE_PREFIX_PATH="$(CURDIR)/build/prefix"
	cmake --build build/example
	build/example/example

sanitize:
	$(call build_and_test,sanitize)

lint: .venv/installed r-install
	scripts/setup.sh build test lint bench
	$(VENV)/ruff format --check
	$(VENV)/ruff check
	$(VENV)/mypy
	R_LIBS=$(R_LIBRARY) Rscript scripts/lint.R $(shell git ls-files '*.R')
	@clang-format --dry-run --Werror $(CXX_FILES)
	cmake --preset lint $(WITH_PYTHON)
	@git ls-files '*.cpp' ':!r' ':!examples' | xargs -n 1 -P $(JOBS) $(CLANG_TIDY) -p build/lint --quiet
	@git ls-files 'r/*.cpp' 'examples/*.cpp' | xargs -I {} -P $(JOBS) $(CLANG_TIDY) --quiet {} -- $(R_CXX_FLAGS)

format: .venv/installed
	scripts/setup.sh lint
	@clang-format -i $(CXX_FILES)
	$(VENV)/ruff format

# A source package and, built from it, a wheel that holds its own libraries, both in dist/. The
# wheel is then tried in a clean environment.
dist: .venv/installed
	scripts/setup.sh build
	$(VENV)/pip install --quiet --group dist
	rm -rf build/dist
	$(VENV)/python -m build --outdir build/dist
	PATH="$(CURDIR)/$(VENV):$$PATH" auditwheel repair --wheel-dir build/dist/wheel build/dist/*.whl
	$(PYTHON) -m venv build/dist/venv
	build/dist/venv/bin/pip install --quiet build/dist/wheel/*.whl
	build/dist/venv/bin/python -I -c 'import skewfit; assert skewfit.fit([1, 2, 4]).is_usable'
	build/dist/venv/bin/skewfit fit examples/houses.csv 'log(price) ~ log(lotsize)' --family gtl
	mkdir -p dist
	cp build/dist/*.tar.gz build/dist/wheel/*.whl dist

# `make bench ONLY="logit garch"` picks workloads, and BENCH=functions or scaling another script.
BENCH ?= peers
CONDA ?= micromamba

bench: build/peers/installed
	scripts/setup.sh build bench
	cmake --preset bench
	cmake --build build/bench --parallel $(JOBS)
	@PATH="$(CURDIR)/build/peers/bin:$$PATH" PYTHONPATH=build/bench/python python -m bench.$(BENCH) $(ONLY)

build/peers/installed: bench/environment.yml
	$(CONDA) env create --yes --prefix "$(CURDIR)/build/peers" --file $<
	touch $@

# The R package, in build/r-library. It links the core of build/release.
r-install:
	scripts/setup.sh build test r
	cmake --preset release
	cmake --build --preset release --parallel $(JOBS) --target skewfit
	$(MAKE) $(R_LIBRARY)/skewfit/DESCRIPTION

$(R_LIBRARY)/skewfit/DESCRIPTION: build/release/core/libskewfit.a $(shell git ls-files r ':!r/tests')
	mkdir -p $(R_LIBRARY)
	SKEWFIT_BUILD="$(CURDIR)/build/release" MAKEFLAGS=-j$(JOBS) \
	  R CMD INSTALL --preclean --clean --library=$(R_LIBRARY) r

r-test: r-install
	scripts/setup.sh r-test
	cd r/tests && R_LIBS=../../$(R_LIBRARY) Rscript testthat.R

# The R package's tarball, in dist/. R CMD check builds it, core and all, outside the checkout.
r-check:
	scripts/setup.sh build r r-test
	mkdir -p dist
	rm -f dist/skewfit_*.tar.gz
	cd dist && R CMD build ../r
	out=$$(mktemp -d) && CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
	  R CMD check --no-manual --output="$$out" dist/skewfit_*.tar.gz && \
	  ! grep WARNING "$$out/skewfit.Rcheck/00check.log"
