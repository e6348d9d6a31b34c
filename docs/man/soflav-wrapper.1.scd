soflav-wrapper(1) "soflav @VERSION@"

# NAME

soflav-wrapper - compiler and linker front end that records a runtime's flavour

# SYNOPSIS

_LAYOUT_/bin/*cc* [*-Wl,--flavour=*_NAME_] _ARGS_...

_LAYOUT_/bin/*ld* [*--flavour=*_NAME_] [*--soflav-dry-run*] _ARGS_...

_LAYOUT_/bin/*ghc* _ARGS_...

# DESCRIPTION

A layout's _bin_ directory holds the wrapper under the names *cc*, *c++*, *ld*,
*ld.bfd*, *ld.gold*, *ld.lld* and *ld.mold*, and in a layout adopted from GHC
also *ghc*. In a layout for another target, each linker also has a name with that
target's prefix, such as *aarch64-linux-gnu-ld*. The name says which tool it
stands in for, and its location which layout it serves. Arguments other than
those below, including *--help* and *--version*, go to the real tool.

With a compiler of your own, pass *-B* _LAYOUT_/bin *-I* _LAYOUT_/include.

A link involves the runtime if it names the runtime, a flavour or a shared
Haskell library. What it gets depends on its role:

*Library* (-shared, no flavour chosen)
	NEEDED on the runtime, and the default flavour first in RUNPATH.

*Executable*
	NEEDED on the runtime, and the chosen flavour, or the default, first in
	RUNPATH.

*Foreign library* (-shared, a flavour chosen)
	As an executable. If the flavour is threaded, the library refuses to load
	where an unthreaded one is already loaded.

*None* (static, -r, a query, or no runtime involved)
	The linker gets the same arguments, less the wrapper's own.

In the first three roles the wrapper forces *--enable-new-dtags*, so that
*LD_LIBRARY_PATH* can override the choice. It then reads the output. If that
does not record the flavour, needs a symbol that the flavour lacks, or copies a
variable that the runtime keeps to itself, the link fails and the output is
removed.

# OPTIONS

These are linker options: give them to a compiler with *-Wl,*.

*--flavour=*_NAME_
	Choose the flavour. The last one wins. Queries and *-r* links drop it, and a
	static link refuses it. Without it, the path of a flavour's file chooses,
	else an rpath to its directory, else that directory in *-L* or
	*LD_RUN_PATH*. Under *ghc*, *-threaded*, *-debug* and *-eventlog* choose.

*--soflav-dry-run*
	Print the role, the flavour and the linker's command, and link nothing.

# ENVIRONMENT

*SOFLAV_CC*, *SOFLAV_CXX*
	The real compilers. The defaults come from [target] in *family.ini*(5), or
	are the first *cc* and *c++* on *PATH* that are not in a layout.

*SOFLAV_LD*
	The real linker. The default is the first of the name called, in gcc's own
	directories and then on *PATH*, where a target's prefixed name comes first.

*SOFLAV_NO_ORDER*
	If 1, keep the order of a Haskell program's libraries, which is otherwise
	changed for a faster start.

# EXIT STATUS

That of the real tool, or 1 if the wrapper refuses the link.

# EXAMPLES

```
make CC="$(soflav path)/bin/cc" LDFLAGS=-Wl,--flavour=thr
soflav cc main.o -Wl,--flavour=thr,--soflav-dry-run -o app
cabal build -w rts/bin/ghc
```

# SEE ALSO

*soflav*(1), *family.ini*(5), *ld*(1), *ld.so*(8)
