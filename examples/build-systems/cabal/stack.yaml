# A compiler for a resolver means no snapshot to download. Stack takes the ghc that is first on PATH.
resolver: ghc-9.0.2
system-ghc: true
install-ghc: false
configure-options:
  $locals: [--enable-executable-dynamic]
