# The tutorial. Part of the top-level Makefile.

TUTORIAL_USES := libenet:libenet-dev sdl2:libsdl2-dev
TUTORIAL      := $(BUILD)/tutorial/server $(BUILD)/tutorial/client

TUTORIAL_OBJECTS := $(call objects,docs/tutorial) $(BUILD)/obj/$(BUILD)/tutorial/on_library.o
$(TUTORIAL_OBJECTS): private USES := $(TUTORIAL_USES)
$(TUTORIAL_OBJECTS): | needs-CLIENT
$(TUTORIAL): $(BUILD)/%: $(BUILD)/obj/docs/%.o
	@mkdir -p $(@D)
	$(call link,TUTORIAL)

# The page's last program, with the two functions of client.c that it keeps.
$(BUILD)/tutorial/on_library.c: docs/tutorial/client.c docs/tutorial.md docs/snippets.awk
	@mkdir -p $(@D)
	@{ sed -n '/^#include <SDL/p; /^static .*\(open_window\|draw\)(/,/^}/p' $<; \
	   awk -v wanted='int main' -f docs/snippets.awk docs/tutorial.md; } > $@
$(BUILD)/tutorial/on_library: $(BUILD)/obj/$(BUILD)/tutorial/on_library.o $(BUILD)/libroundsync.a
	$(call link,TUTORIAL)

.PHONY: tutorial
tutorial: $(TUTORIAL) ## run the server and three windows of docs/tutorial.md
	@exec docs/tutorial/run.sh $(BUILD)/tutorial
