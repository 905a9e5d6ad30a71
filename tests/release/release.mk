# The first release against today's code. Part of the top-level Makefile.

FIRST_COMMIT := f10b93cbb6f6a263f13f20a785a0e1a442f26e08
FIRST        := $(BUILD)/release-1.0
history      := git --git-dir=.git

# Its client sets text with SDL_ttf.
TEST_PACKAGES += libsdl2-ttf-dev

# Built once, by its own Makefile, and unoptimised since that is quickest.
$(FIRST)/built: | needs-TEST
	@rm -rf $(@D) && mkdir -p $(@D)
	@$(history) archive $(FIRST_COMMIT) | tar -x -C $(@D)
	@echo '  MAKE  $(@D)'
	@$(MAKE) -s -C $(@D) BUILD=build CFLAGS='-O0 -w' CPPFLAGS= LDFLAGS= build/libroundsync.so.1 \
	    build/roundsync-server build/roundsync-client build/roundsync-ctl >/dev/null && touch $@

# Programs as a user built them then: with that header, and linked to that shared library.
first_program = $(call quiet,CC)$(CC) -std=c11 -I. -I$(FIRST)/shared/include -O0 -o $@ $1 \
                -L$(FIRST)/build -lroundsync $(call uses_libs,$(LIBRARY_USES))
FIRST_GUARDED  := $(patsubst tests/release/%.c,$(FIRST)/%,$(call sources,tests/release))
FIRST_EXAMPLES := $(addprefix $(FIRST)/example_,client game_client game_server)
$(FIRST_GUARDED): $(FIRST)/%: tests/release/%.c tests/release/guarded.h $(FIRST)/built
	$(call first_program,$<)
$(FIRST_EXAMPLES): $(FIRST)/example_%: $(FIRST)/built
	$(call first_program,$(FIRST)/docs/examples/$*.c)

.PHONY: test-release
test: test-release
test-release: ## run the first release's programs, header and files against today's code
ifeq ($(shell $(history) cat-file -t $(FIRST_COMMIT) 2>/dev/null),commit)
test-release: all $(FIRST_GUARDED) $(FIRST_EXAMPLES)
	CC='$(CC)' $(call python_test,tests/release/test_release.py)
else
test-release:
	@echo "test-release: SKIPPED, for the first release is not in this copy's git history"
endif
