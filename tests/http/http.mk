# The server's web side, without a browser. Part of the top-level Makefile.

TEST_PACKAGES += openssl

# WASM_CC=false shows that it needs no toolchain for the pages.
$(BUILD)/no-web/roundsync-server: FORCE | $(AFTER_DEPS)
	@$(MAKE) -s BUILD=$(@D) WEB=no WASM_CC=false CFLAGS='-O0 -Werror' $@ >/dev/null

.PHONY: test-http
test: $(call if_web,test-http)
test-http: all $(BUILD)/no-web/roundsync-server ## test the server's HTTP, WebSockets and limits
	$(call python_test,tests/http/test_http.py)

FUZZ_TARGETS := $(filter-out $(call if_web,,headers websocket),$(FUZZ_TARGETS))
$(BUILD)/fuzz-headers: $(BUILD)/obj/server/web/headers.o
$(BUILD)/fuzz-websocket: $(BUILD)/obj/server/web/websockets.o
