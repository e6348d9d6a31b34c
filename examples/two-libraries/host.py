"""host.py LIBRARY...: loads each Haskell library, then calls it from several threads."""
import ctypes
import pathlib
import sys
from concurrent.futures import ThreadPoolExecutor

for path in sys.argv[1:]:
    name = pathlib.Path(path).stem.removeprefix("lib")
    library = ctypes.CDLL(path)
    library.hs_init(None, None)
    function = getattr(library, name)
    with ThreadPoolExecutor(4 if name == "threaded" else 1) as pool:
        print(name, list(pool.map(function, range(1, 5))), flush=True)
