HOST_LIBS_repl := -ledit
