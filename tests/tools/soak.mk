# The soak test. Part of the top-level Makefile.

tools: $(BUILD)/roundsync-soak
$(BUILD)/roundsync-soak: $(call objects,tests/tools/soak) $(HARNESS)
	$(call link,CLI)

.PHONY: soak
soak: all ## run the real programs through churn, loss and restarts (FOR=10m)
	@ROUNDSYNC_BUILD=$(BUILD) exec $(BUILD)/roundsync-soak $(if $(FOR),--for '$(FOR)')
