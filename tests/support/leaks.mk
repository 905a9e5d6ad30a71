# The tests that draw share the window's known leaks. Part of the top-level Makefile.

# Named outright, since nothing refers to it but LeakSanitizer.
$(BUILD)/test-unit $(BUILD)/test-e2e: $(BUILD)/obj/client/app/window/known_leaks.o
