module Threaded where

import Control.Concurrent
import Foreign.C

foreign export ccall threaded :: CInt -> IO CInt

-- The sum of the first n cubes, worked out in an OS thread, which only a threaded runtime has.
threaded :: CInt -> IO CInt
threaded n = do
  box <- newEmptyMVar
  _ <- forkOS (threadDelay 1000 >> putMVar box (sum [i * i * i | i <- [1 .. n]]))
  takeMVar box
