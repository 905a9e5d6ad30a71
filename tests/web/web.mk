# The pages in a real browser. Part of the top-level Makefile.

ifneq ($(WEB),no)

# Chromium needs its own sandbox wherever a user may not make namespaces, as in a chroot.
TEST_PACKAGES += chromium chromium-sandbox nodejs openssl python3

.PHONY: test-web bench-web
test: test-web
test-web: all ## test the pages in Chromium (ONLY=WORD picks tests by name)
	ROUNDSYNC_BUILD=$(BUILD) timeout 300 node --test-reporter=spec tests/web/run.mjs $(ONLY)

# `bench` has this in its recipe, so that make -j does not run two benchmarks at once.
BENCH_WEB = ROUNDSYNC_BUILD=$(BUILD) timeout 300 node tests/web/bench.mjs
bench-web: all ## measure the pages' error, speed and size (one minute)
	@$(BENCH_WEB)

endif
