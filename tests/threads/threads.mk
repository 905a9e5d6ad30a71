# The threaded client under ThreadSanitizer. Part of the top-level Makefile.

$(eval $(call uses,CLI,$(call objects,tests/threads)))
$(BUILD)/test-threads: $(call objects,tests/threads) $(HARNESS)
	$(call link,CLI)

# The server is sanitized too, for it has threads of its own. ThreadSanitizer in older compilers
# cannot start where addresses are widely randomised, so that is switched off where it may be.
.PHONY: test-threads
test-threads: | $(AFTER_DEPS) ## run the threaded client and the server under ThreadSanitizer
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' \
	    $(BUILD)/threads/test-threads $(BUILD)/threads/roundsync-server
	ROUNDSYNC_BUILD=$(abspath $(BUILD))/threads TSAN_OPTIONS=halt_on_error=1 timeout 120 \
	    $$(setarch -R true 2>/dev/null && echo setarch -R) $(BUILD)/threads/test-threads
