import signal

# A shell ignores Ctrl-C in its background jobs, and the tests that send one would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
