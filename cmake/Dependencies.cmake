find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Concurrent Test)

# libzip's own CMake file is broken in Debian 12.
find_package(PkgConfig REQUIRED)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libgvc libcgraph)
pkg_check_modules(Flatbuffers REQUIRED IMPORTED_TARGET flatbuffers)
pkg_check_modules(SimpleIni REQUIRED IMPORTED_TARGET simpleini)

find_program(FLATC flatc REQUIRED)
find_library(DOT_LAYOUT_PLUGIN NAMES gvplugin_dot_layout libgvplugin_dot_layout.so.6 PATH_SUFFIXES graphviz REQUIRED)
find_path(GEMMLOWP_INCLUDE gemmlowp/fixedpoint/fixedpoint.h REQUIRED)

# Qt's lower-case `emit` macro would swallow Builder::emit.
set_property(TARGET Qt6::Core APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_NO_EMIT)
