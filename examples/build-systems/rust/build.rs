// Needs RUSTFLAGS="-Clinker=$(soflav path)/bin/cc". Any other linker refuses the option.
fn main() {
    println!("cargo:rustc-link-arg-bins=-Wl,--flavour=thr");
}
