# Runs a file of tests that stand on programs.py; ONLY=WORD picks some. Part of the top-level Makefile.

python_test = ROUNDSYNC_BUILD=$(BUILD) PYTHONPATH=tests/support timeout 200 python3 -B $1 $(ONLY)
