# The demo. Part of the top-level Makefile.

.PHONY: run
run: all ## start a server and three screens on bad links (SYNC=single|mean|best, FOR=10s)
	@ROUNDSYNC_BUILD=$(BUILD) exec $(BUILD)/roundsync-demo \
	    $(if $(SYNC),--sync '$(SYNC)') $(if $(FOR),--for '$(FOR)')
