# The load benchmark. Part of the top-level Makefile.

$(eval $(call uses,CLI,$(call objects,tests/bench/load)))

tools: $(BUILD)/bench-load
$(BUILD)/bench-load: $(call objects,tests/bench/load) $(HARNESS)
	$(call link,CLI)

.PHONY: bench-load
bench-load: all ## measure one server under 20,000 clients (about five minutes)
	@ROUNDSYNC_BUILD=$(BUILD) $(BUILD)/bench-load $(STAGES)
