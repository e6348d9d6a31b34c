HOST_LIBS_module := -lffi
