# What the fault tests preload into the real programs. Part of the top-level Makefile.

# Without the sanitizers: it is loaded before their runtime, and into programs that have none.
PRELOADS := $(patsubst tests/faults/%.c,$(BUILD)/%.so,$(wildcard tests/faults/*.c))
$(PRELOADS): $(BUILD)/%.so: tests/faults/%.c tests/faults/wall_steps.h $(BUILD)/flags | needs-CORE
	$(call quiet,CC)$(CC) $(LANGUAGE) $(WARNINGS) $(filter-out -fsanitize% --coverage,$(CFLAGS)) \
	    -fPIC -shared -o $@ $<

$(BUILD)/test-e2e: | $(PRELOADS)
