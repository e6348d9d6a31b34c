use std::ffi::CStr;
use std::os::raw::c_char;

#[link(name = "HSrts")]
extern "C" {
    fn hsrts_flavour() -> *const c_char;
}

fn main() {
    // The runtime returns a static string.
    let flavour = unsafe { CStr::from_ptr(hsrts_flavour()) };
    println!("{}", flavour.to_string_lossy());
}
