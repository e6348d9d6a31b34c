-- Parses a Haskell module with GHC's own parser and prints the tree. Its argument is GHC's libdir.
import GHC (getSessionDynFlags, parser, runGhc)
import GHC.Utils.Outputable (ppr, showSDoc)
import System.Environment (getArgs)
import System.Exit (die)

main :: IO ()
main = do
  [libdir] <- getArgs
  source <- getContents
  flags <- runGhc (Just libdir) getSessionDynFlags
  case snd (parser source flags "input.hs") of
    Left _ -> die "not a Haskell module"
    Right tree -> putStrLn (showSDoc flags (ppr tree))
