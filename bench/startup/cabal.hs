-- Parses a package description and prints it in Cabal's own format.
import qualified Data.ByteString as Bytes
import Distribution.PackageDescription.Parsec (parseGenericPackageDescriptionMaybe)
import Distribution.PackageDescription.PrettyPrint (showGenericPackageDescription)
import System.Exit (die)

main :: IO ()
main = do
  parsed <- parseGenericPackageDescriptionMaybe <$> Bytes.getContents
  maybe (die "not a package description") (putStrLn . showGenericPackageDescription) parsed
