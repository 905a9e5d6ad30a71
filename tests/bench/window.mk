# The window benchmark. Part of the top-level Makefile.

$(eval $(call uses,CLI,$(call objects,tests/bench/window)))

tools: $(BUILD)/bench-window
$(BUILD)/bench-window: $(call objects,tests/bench/window) $(HARNESS)
	$(call link,CLI)

.PHONY: bench-window
bench-window: all ## measure the window's idle CPU and first frame, beside OTHER=another/build
	@ROUNDSYNC_BUILD=$(BUILD) $(BUILD)/bench-window $(abspath $(BUILD) $(OTHER))
