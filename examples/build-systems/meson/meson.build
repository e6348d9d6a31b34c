# meson setup build --pkg-config-path "$(soflav path)/pkgconfig" -Dflavour=debug
project('hello', 'c')

greet = shared_library('greet', 'greet.c',
  dependencies: dependency('HSrts-lib'),
  install: true,
  install_rpath: get_option('rpath'))

executable('hello', 'hello.c',
  link_with: greet,
  dependencies: dependency('HSrts-' + get_option('flavour')),
  install: true,
  install_rpath: get_option('rpath'))
