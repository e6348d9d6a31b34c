-- Turns Markdown into HTML.
import qualified Data.Text.IO as Text
import GHC.IO.Encoding (setLocaleEncoding, utf8)
import Text.Pandoc

main :: IO ()
main = do
  setLocaleEncoding utf8
  input <- Text.getContents
  html <- runIOorExplode $
    readMarkdown def {readerExtensions = pandocExtensions} input >>= writeHtml5String def
  Text.putStrLn html
