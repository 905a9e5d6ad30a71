# Line coverage of the pure code. Part of the top-level Makefile.

COVERAGE_FLOOR := 90

.PHONY: coverage
coverage: | $(AFTER_DEPS) ## show the pure code's lines that unit and sim tests reach; fails under 90%
	@mkdir -p $(BUILD)/coverage && find $(BUILD)/coverage -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/coverage CC=gcc CFLAGS='-O1 -g --coverage' \
	    $(patsubst %,test-%,$(filter unit sim,$(SUITES)))
	gcovr --root . --filter 'shared/[^/]*\.c$$' --filter '(server|client)/(core|clock)/' \
	    --fail-under-line $(COVERAGE_FLOOR) $(BUILD)/coverage
