family.ini(5) "soflav @VERSION@"

# NAME

family.ini - manifest of a soflav layout

# SYNOPSIS

_LAYOUT_/family.ini

# DESCRIPTION

The manifest describes a family of interchangeable builds of one library.
*soflav adopt* writes it; *soflav*(1) and *soflav-wrapper*(1) read it. The
default flavour's file is _LAYOUT_/_SONAME_, and each other flavour's is
_LAYOUT_/_NAME_/_SONAME_.

Sections, keys and flavour names match in any letter case. Values are trimmed. A
comment is a line that starts with # or ;, or the rest of a line after a space
and a semicolon. In [family] and [flavour _NAME_], it is an error to give an
unknown key, a key with two values, or a name in quotes or with a # after a
space. Other one-word sections, such as [ghc], belong to whatever made the
layout. The limits are 256 KiB and 256 flavours.

## [family]

The first six keys are required.

*format*
	Must be 1; any other format is refused.

*name*
	The family's name, as in -lNAME and NAME.pc.

*soname*
	Every flavour's SONAME and file name.

*version*
	The version in the pkg-config files.

*default*
	The flavour in the layout's own directory.

*witness*
	A function that every flavour exports.

*needs_threads*
	The library that loads only with a threaded flavour.

*clients*
	A glob for libraries that use the runtime without naming it.

*fallback_block*
	A library beside each flavour that binaries also need, so that a build
	outside the layout cannot stand in for a flavour that is gone.

*stock_directory*
	A directory that holds the stock builds, and nothing else that a binary
	needs.

## [flavour NAME]

One section for each flavour, with at least one key. _NAME_ is up to 32 letters,
digits, underscores and hyphens. Names that the layout uses, such as *bin*, or
that the loader searches first, such as *tls*, are refused.

*traits*
	*vanilla*, or some of *thr*, *debug* and *l*, joined by underscores. The
	default is what _NAME_ says.

*stock_name*
	The build's SONAME before it was adopted.

## [run]

*fingerprint*
	Text by which *soflav run* knows a stripped program that contains the
	runtime.

## [target]

Only in a layout for another machine or C library.

*triple*
	The prefix of that target's linker.

*cc.*_N_
	The words of the compiler's command, from 0.

# EXAMPLES

```
[family]
format = 1
name = HSrts
soname = libHSrts-1.0.so
version = 1.0
default = vanilla
witness = hsrts_init

[flavour vanilla]
traits = vanilla

[flavour thr]
traits = thr
```

# SEE ALSO

*soflav*(1), *soflav-wrapper*(1)
