module Slices where

import Foreign.C.Types

foreign export ccall slices :: CInt -> CInt

-- The most pieces that so many straight cuts can make.
slices :: CInt -> CInt
slices cuts = 1 + sum [1 .. cuts]
