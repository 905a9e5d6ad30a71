# What the fault tests preload into the real programs. Part of the top-level Makefile.

# Without the sanitizers: it is loaded before their runtime, and into programs that have none.
$(BUILD)/wall_clock.so: tests/faults/wall_clock.c tests/faults/wall_steps.h $(BUILD)/flags
	$(call quiet,CC)$(CC) $(LANGUAGE) $(WARNINGS) $(filter-out -fsanitize% --coverage,$(CFLAGS)) \
	    -fPIC -shared -o $@ $<

$(BUILD)/test-e2e: | $(BUILD)/wall_clock.so
