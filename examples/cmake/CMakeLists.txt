cmake_minimum_required(VERSION 4.4)
project(reaction LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(gasurr REQUIRED IMPORTED_TARGET gasurr)

add_executable(reaction reaction.c)
target_compile_features(reaction PRIVATE c_std_23)
target_link_libraries(reaction PRIVATE PkgConfig::gasurr)
