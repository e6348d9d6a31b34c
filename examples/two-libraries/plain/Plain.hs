module Plain where

import Control.Concurrent
import Foreign.C
import System.Mem (performMajorGC)

foreign export ccall plain :: CInt -> IO CInt

-- The sum of the first n squares, worked out in another Haskell thread.
plain :: CInt -> IO CInt
plain n = do
  box <- newEmptyMVar
  _ <- forkIO (threadDelay 1000 >> putMVar box (sum [i * i | i <- [1 .. n]]))
  performMajorGC
  takeMVar box
