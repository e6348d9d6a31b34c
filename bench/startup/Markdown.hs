-- A large foreign library: pandoc behind one C function.
module Markdown () where

import qualified Data.ByteString.Char8 as Bytes
import Data.Text.Encoding (decodeUtf8, encodeUtf8)
import System.IO (hFlush, stdout)
import Text.Pandoc

foreign export ccall "markdown_filter" convert :: IO ()

convert :: IO ()
convert = do
  input <- decodeUtf8 <$> Bytes.getContents
  html <- runIOorExplode $
    readMarkdown def {readerExtensions = pandocExtensions} input >>= writeHtml5String def
  Bytes.putStrLn (encodeUtf8 html)
  hFlush stdout
