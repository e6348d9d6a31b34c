# cmake -B build -DCMAKE_PREFIX_PATH="$(soflav path)/cmake" -DFLAVOUR=debug
cmake_minimum_required(VERSION 3.14)
project(hello C)

set(FLAVOUR thr CACHE STRING "The flavour that hello runs on")
find_package(HSrts REQUIRED COMPONENTS ${FLAVOUR})

add_library(greet SHARED greet.c)
target_link_libraries(greet PUBLIC HSrts::lib)

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE greet HSrts::${FLAVOUR})

install(TARGETS greet hello)
