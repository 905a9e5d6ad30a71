# Holds the code to docs/architecture.md. Part of the top-level Makefile.

.PHONY: lint-structure
lint: lint-structure
lint-structure: | $(AFTER_DEPS)
	/usr/bin/python3 tests/structure/check.py
