# The load benchmark. Part of the top-level Makefile.

$(eval $(call uses,CLI,$(call objects,tests/bench/load)))

tools: $(BUILD)/bench-load
$(BUILD)/bench-load: $(call objects,tests/bench/load) $(HARNESS)
	$(call link,CLI)

.PHONY: bench-load
bench-load: all $(BUILD)/release-1.0/built ## measure one server under up to 50,000 clients (eight minutes, or STAGES=...)
	@ROUNDSYNC_BUILD=$(BUILD) ROUNDSYNC_FIRST=$(FIRST)/build $(BUILD)/bench-load $(STAGES)
