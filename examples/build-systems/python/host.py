"""host.py LIBRARY: loads the cabal example's foreign library and asks which flavour runs it."""
import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])
library.hs_init(None, None)
name = ctypes.create_string_buffer(32)
library.ways_flavour(name, len(name))
print(name.value.decode())
library.hs_exit()
