# The soak test. Part of the top-level Makefile.

.PHONY: soak
soak: all ## run the real programs through churn, loss and restarts (FOR=10m)
	@ROUNDSYNC_BUILD=$(BUILD) exec $(BUILD)/roundsync-soak $(if $(FOR),--for '$(FOR)')
