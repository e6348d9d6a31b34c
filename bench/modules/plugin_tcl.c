/* The same plugin as a Tcl package. */
#define USE_TCL_STUBS
#include <tcl/tcl.h>

int Plugin_Init(Tcl_Interp *interpreter);

int Plugin_Init(Tcl_Interp *interpreter)
{
    if (!Tcl_InitStubs(interpreter, "8.6", 0))
        return TCL_ERROR;
    return Tcl_PkgProvide(interpreter, "m00000", "1.0");
}
