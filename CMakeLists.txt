cmake_minimum_required(VERSION 3.25)
project(
  Passlens
  VERSION 0.1.0
  DESCRIPTION "See, step through and price the optimisation of TFLite and TOSA models"
  LANGUAGES CXX)

option(PASSLENS_WERROR "Treat compiler warnings as errors" OFF)
option(PASSLENS_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
option(BUILD_TESTING "Build the tests and benchmarks" ON)
set(PASSLENS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
add_subdirectory(app)
add_subdirectory(examples/plugin)
add_subdirectory(packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
