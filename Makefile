.PHONY: typecheck
typecheck:
	@mkdir -p .mypy-tree/pixelworld
	@cd .mypy-tree/pixelworld && ln -sfn ../../pixelworld.py __init__.py && \
		for name in errors.py tasks renderers build evaluation cli; do ln -sfn ../../$$name $$name; done
	cd .mypy-tree && ../.venv/bin/mypy --config-file ../pyproject.toml --strict -p pixelworld
