PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
# A folder that holds the databases; see docs/accuracy.md.
EARS ?= ears
LOWEST_TESTS ?= tests/host/images tests/host/cli tests/host/test_estimators.py

.PHONY: setup simulators demo test lint bench accuracy synth soak mutate coverage examples portable installed lowest pins clean

setup: simulators

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --constraints constraints.txt --editable '.[sim,synth,dev]'
	touch $@

simulators: $(INSTALLED)
	$(BIN)/python -m auricle.sim.tools.toolchain

demo: setup
	$(BIN)/auricle demo

test: setup lint
	$(BIN)/pytest --numprocesses auto --dist loadgroup

# mypy finds a namespace package only under its own name.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/auricle
	for part in golden hw sim host; do ln -sfn ../../../$$part build/typing/auricle/$$part; done
	MYPYPATH=build/typing $(BIN)/mypy -p auricle

bench: setup
	$(BIN)/python -m benchmarks.golden_speed
	$(BIN)/python -m benchmarks.c_speed
	$(BIN)/python -m benchmarks.interfaces
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.link_rate

accuracy: setup
	$(BIN)/python -m benchmarks.strangers $(EARS)
	$(BIN)/python -m benchmarks.accuracy $(EARS)
	$(BIN)/python -m benchmarks.bit_exact $(EARS)
	$(BIN)/python -m benchmarks.reader_pictures $(wildcard $(EARS)/*/)

synth: setup
	$(BIN)/python -m benchmarks.synthesis
	$(BIN)/python -m benchmarks.datasheet
	$(BIN)/python -m benchmarks.reader_area
	$(BIN)/auricle synth --top reader

soak: setup
	$(BIN)/python -m auricle.sim.soak

mutate: setup
	$(BIN)/python -m auricle.sim.mutate

coverage: setup
	$(BIN)/python -m auricle.sim.coverage

examples: setup
	AURICLE_FULL_EXAMPLES=1 $(BIN)/pytest tests/hw/test_shell_examples.py

# The generated C under clang and on 32-bit ARM. On Debian: clang qemu-user gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
portable: $(INSTALLED)
	$(BIN)/auricle c -o build/c
	$(MAKE) -C build/c check CC=clang
	$(MAKE) -C build/c arm

installed: setup
	tests/installed.sh $(BIN)/uv

# The oldest release that pyproject.toml allows of each dependency, under the tests that lean on them most.
lowest: $(INSTALLED)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python build/lowest hypothesis pytest tifffile
	NUMBA_CACHE_DIR=build/lowest/cache build/lowest/bin/pytest $(LOWEST_TESTS)

pins: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

clean:
	rm -rf build dist
