import Ways (flavour)

main :: IO ()
main = putStrLn flavour
