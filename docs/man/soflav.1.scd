soflav(1) "soflav @VERSION@"

# NAME

soflav - link and run programs on the flavours of a shared runtime

# SYNOPSIS

*soflav* [*--layout* _DIR_] _COMMAND_ [_ARGS_...]

*soflav* *--help* | *--version*

# DESCRIPTION

A _family_ is a set of interchangeable builds of one library, and a _flavour_ is
one of them. A _layout_ is a family's directory, where every flavour has the
same file name and SONAME. The loader loads a SONAME once, so a process has one
runtime, and the first to ask chooses it: *LD_PRELOAD* or *LD_LIBRARY_PATH*,
else the executable, else the first library loaded.

The family may be the bundled C runtime, *hsrts*(3), or one adopted from a GHC
installation or from any set of libraries.

The standard flavours are *vanilla*, *thr*, *debug*, *l*, *thr_l* and
*thr_debug*. *threaded* means *thr* and *eventlog* means *l*. Parts may come in
any order and letter case, as in *Debug+Threaded*.

# OPTIONS

*--layout* _DIR_
	The layout to use. The default is *$SOFLAV_LAYOUT*, then the bundled
	runtime's. *explain*, *check* and *bundle* can also find a layout from the
	files that they are given.

*-h*, *--help*
	List the commands. After a command, *--help* describes it.

*--version*
	Print the version.

# COMMANDS

@COMMANDS@
# ENVIRONMENT

*SOFLAV_LAYOUT*
	The layout, where *--layout* is not given.

*LD_LIBRARY_PATH*, *LD_PRELOAD*
	A flavour's directory in the first, or its file in the second, overrides a
	program's choice at launch. *explain* takes both into account.

*SOFLAV_UNCLAIMED_FLAVOUR*
	Set by *run* if no layout is named and the program does not load the bundled
	runtime. An adopted GHC's runtime in another flavour then stops the process.

*NO_COLOR*
	Turns off colour in *explain* and *check*.

*cc* also reads the variables of *soflav-wrapper*(1).

# EXIT STATUS

0 for success, 1 for failure or findings, and 2 for wrong usage. *cc* and *run*
become the program they start, so its status is theirs.

# EXAMPLES

Link a library that chooses no flavour and a program that does, then run the
program on another:

```
soflav cc -shared -fPIC foo.c -lHSrts -o libfoo.so
soflav cc main.c -L. -lfoo -Wl,-rpath,'$ORIGIN' \\
    -Wl,--flavour=thr -o app
soflav run debug -- ./app
```

Build a Haskell library that loads from C or Python:

```
soflav adopt ghc rts
rts/bin/ghc -dynamic -shared -fPIC Foo.hs -o libfoo.so
```

# SEE ALSO

*soflav-wrapper*(1), *hsrts*(3), *family.ini*(5), *ld.so*(8)
