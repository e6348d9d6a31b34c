-- Reads one JSON value and writes it back.
import Data.Aeson (Value, eitherDecode, encode)
import qualified Data.ByteString.Lazy.Char8 as Bytes
import System.Exit (die)

main :: IO ()
main = do
  input <- Bytes.getContents
  either die (Bytes.putStrLn . encode) (eitherDecode input :: Either String Value)
