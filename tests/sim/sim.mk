# The simulator's engine, which the tests and the clock benchmark share. Part of the top-level
# Makefile.

$(eval $(call uses,CLI,$(call objects,tests/sim/engine)))

# It hears the same cues as the shipped client.
SIM_ENGINE := $(call objects,tests/sim/engine) $(BUILD)/obj/client/view/cues.o

$(BUILD)/test-sim: $(SIM_ENGINE)
