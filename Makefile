PYTHON ?= python3
SOURCE ?= hub
TASKS ?= paper
OUT ?= pixelworld
SEED ?= 0
BENCH ?= speed peers tablebench dense styles ocr scaling masks reading conversation export report

export PIP_DISABLE_PIP_VERSION_CHECK := 1

BIN := .venv/bin
CORE_TESTS := -q -n auto --maxprocesses 4 --dist worksteal --ignore tests/extras
UV_INSTALL := $(BIN)/uv pip install --quiet
SOURCES := errors.py commands.py progress.py tables.py files.py vision renderers scoring tasks release build \
	convert compression evaluation training cli

.PHONY: help install demo render-all test test-real test-all test-extras test-llamafactory test-llama test-lowest lint style \
	package-tree imports typecheck wheel-check bench study findings fine-tune

help:
	@echo "make demo        render the built-in sample and its gallery; needs no network after the install"
	@echo "make render-all  build the release [SOURCE=hub|DIR TASKS=a,b OUT=DIR SEED=N ARGS='--limit 5']"
	@echo "make test        the core tests"
	@echo "make test-real   the tests on real rows and replies, which PIXELWORLD_TEST_DATA names"
	@echo "make test-all    both, and the tests of the extras; installs several GB"
	@echo "make test-lowest the core tests on the oldest versions that pyproject.toml allows"
	@echo "make test-llamafactory  a few real training steps of LLaMA-Factory on an export"
	@echo "make test-llama  a study against llama.cpp's server, and the guards [LLAMA_SERVER=PROGRAM GGUF=FILE MMPROJ=FILE]"
	@echo "make lint        ruff, the import rules and mypy"
	@echo "make bench       speed, memory, masks and OCR errors on real rows [BENCH='speed scaling']"
	@echo "make study       a small study of two models on the CPU"
	@echo "make findings    run SmolVLM-500M for docs/findings.md; a few hours of one core [SOURCE=hub|DIR]"
	@echo "make fine-tune   fine-tune SmolVLM-256M for docs/fine-tuning.md; 3 to 4 hours of one core [SOURCE=hub|DIR ARGS=--help]"

install: .venv/.installed

demo: install
	@out=$$($(BIN)/python -c "from pixelworld.build.api import demo_folder; print(demo_folder('$(OUT)'))") && \
	$(BIN)/pixelworld render --source sample --tasks all --splits test,train --out "$$out" && \
	for style in document scan handwriting; do \
		$(BIN)/pixelworld render --source sample --tasks math500,humaneval,tablebench --style $$style --out "$$out" || exit; \
	done && \
	$(BIN)/pixelworld gallery "$$out"

render-all: install
	$(BIN)/pixelworld render --source "$(SOURCE)" --tasks "$(TASKS)" --out "$(OUT)" --seed "$(SEED)" $(ARGS)

# The tests fill every core, and OpenBLAS's idle threads would spin beside them.
test: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(CORE_TESTS) -m "not real_data"

test-real: .venv/.dev
	$(BIN)/pytest $(CORE_TESTS) -m real_data

test-all: test test-real test-extras

test-extras: .venv-all/.installed .venv-datasets3/.installed .venv-datasets4/.installed .venv-lmms/.installed
	.venv-all/bin/pytest -q tests/extras

test-llamafactory: .venv-llamafactory/.installed
	.venv-all/bin/pytest -q tests/extras/test_llama_factory.py

test-llama: .venv-all/.installed
	LLAMA_SERVER="$(LLAMA_SERVER)" GGUF="$(GGUF)" MMPROJ="$(MMPROJ)" \
		.venv-all/bin/pytest -q -s tests/extras/runs/test_llama_server.py

test-lowest: .venv-lowest/.installed
	.venv-lowest/bin/pytest $(CORE_TESTS) $(ARGS)

lint: style imports typecheck

style: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy and import-linter see the package as the wheel lays it out, through a folder of links.
package-tree:
	@mkdir -p .package-tree/pixelworld
	@cd .package-tree/pixelworld && ln -sfn ../../pixelworld.py __init__.py && \
		for name in $(SOURCES); do ln -sfn ../../$$name $$name; done

imports: .venv/.dev package-tree
	cd .package-tree && ../$(BIN)/lint-imports --no-cache --no-logo ../pyproject.toml

typecheck: .venv/.dev package-tree
	cd .package-tree && ../$(BIN)/mypy --config-file ../pyproject.toml --strict -p pixelworld

wheel-check: .venv/.dev
	.ci/wheel-check

bench: .venv-all/.installed
	@for name in $(BENCH); do \
		.venv-all/bin/python -m bench.$$name $$([ $$name = speed ] && echo $(if $(BASELINE),--baseline $(BASELINE))) || exit; \
	done

study: .venv-all/.installed
	.venv-all/bin/pixelworld study docs/examples/studies/small.toml --out runs/study

SWEEP := .venv-all/bin/pixelworld sweep lookup_small --modality semi --style docs/examples/findings/card.toml --limit 100 \
	--model HuggingFaceTB/SmolVLM-500M-Instruct --processor size.longest_edge=512 --dtype float32 --prefill --max-tokens 12

findings: .venv-all/.installed
	.venv-all/bin/pixelworld study docs/examples/findings/study.toml --source "$(SOURCE)" --out runs/findings
	$(SWEEP) --vary font_size=6,10,16,28 --out runs/findings-size
	$(SWEEP) --set font_size=16 --set noises=grain --vary grain_sigma=0,20,60,100 --out runs/findings-noise

fine-tune: .venv-all/.installed
	.venv-all/bin/python docs/examples/fine_tune.py runs/fine-tune --source "$(SOURCE)" $(ARGS)

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "PixelWorld needs Python 3.11 or later. Name one: make PYTHON=python3.12"; exit 2; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	@touch $@

.venv/.dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet -c requirements.txt -r requirements-dev.txt
	@touch $@

# Torch comes through pip, which follows the machine's own settings for which build to take.
.venv-all/.installed: .venv/.dev requirements-extras.txt
	test -x .venv-all/bin/pip || $(PYTHON) -m venv .venv-all
	.venv-all/bin/pip install --quiet --no-compile $$(grep '^torch' requirements-extras.txt)
	grep -vE '^(antlr4-python3-runtime|fsspec|python-dateutil)=' requirements.txt > .venv-all/pins.txt  # extras need older ones
	$(UV_INSTALL) --compile-bytecode -p .venv-all -c .venv-all/pins.txt -r requirements-dev.txt -r requirements-extras.txt -e .
	@touch $@

# The older `datasets` versions that a release must load on. Only 3 runs our loading script, so only it has the package.
.venv-datasets3/.installed: .venv/.dev
	$(BIN)/uv venv --quiet --clear -p $(BIN)/python .venv-datasets3
	$(UV_INSTALL) -p .venv-datasets3 -e . datasets==3.6.0
	@touch $@

.venv-datasets4/.installed: .venv/.dev
	$(BIN)/uv venv --quiet --clear -p $(BIN)/python .venv-datasets4
	$(UV_INSTALL) -p .venv-datasets4 'datasets>=4,<5' pillow
	@touch $@

# The test tools keep their pins; av and openai are extras of ours, and so take their lowest versions.
.venv-lowest/.installed: .venv/.dev
	$(BIN)/uv venv --quiet --clear -p $(BIN)/python .venv-lowest
	grep -vE '^(av|openai|import-linter|mypy|ruff|uv)=' requirements-dev.txt > .venv-lowest/tools.txt
	$(UV_INSTALL) -p .venv-lowest --resolution lowest-direct -r .venv-lowest/tools.txt -e '.[api,video]'
	@touch $@

# These pin versions that the other extras do not accept. Each gets its own, and borrows the rest.
.venv-lmms/.installed: OWN := lmms-eval==0.7.3 'filelock<4'
.venv-llamafactory/.installed: OWN := llamafactory==0.9.5 'kernels<0.13'
.venv-lmms/.installed .venv-llamafactory/.installed: .venv-all/.installed
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	echo "import site; site.addsitedir('$$(echo $(CURDIR)/.venv-all/lib/*/site-packages)')" \
		> "$$(echo $(@D)/lib/*/site-packages)/borrowed.pth"
	$(@D)/bin/pip install --quiet --no-compile $(OWN)
	@touch $@
