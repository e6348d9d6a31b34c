module Exports where

import Foreign (pokeArray0)
import Foreign.C
import Ways (flavour)

foreign export ccall "ways_flavour" waysFlavour :: CString -> CInt -> IO ()

-- Writes the flavour's name into the caller's buffer.
waysFlavour :: CString -> CInt -> IO ()
waysFlavour buffer size = pokeArray0 0 buffer (map castCharToCChar name)
  where
    name = take (fromIntegral size - 1) flavour
