"""Holds today's code to the first release's promises. `make test-release` builds both."""
import commands
import files
from programs import run_all

run_all({name: test for module in (commands, files) for name, test in vars(module).items()})
