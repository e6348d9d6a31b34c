module Ways (flavour) where

import Control.Concurrent (rtsSupportsBoundThreads)

-- What the runtime in this process says of itself.
flavour :: String
flavour = if rtsSupportsBoundThreads then "threaded" else "unthreaded"
