# The rooms benchmark. Part of the top-level Makefile.

$(eval $(call uses,CLI,$(call objects,tests/bench/rooms)))

tools: $(BUILD)/bench-rooms
$(BUILD)/bench-rooms: $(call objects,tests/bench/rooms) $(HARNESS)
	$(call link,CLI)

.PHONY: bench-rooms
bench-rooms: $(BUILD)/bench-rooms ## measure an authority's calls and memory with 100 and 10,000 rooms
	@$<
