"""Holds today's code to the first release's promises. `make test-release` builds both."""
import commands
import corrections
import files
import header
from programs import run_all

MODULES = (header, commands, files, corrections)
run_all({name: test for module in MODULES for name, test in vars(module).items()})
