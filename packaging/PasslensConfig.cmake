# find_package(Passlens) gives the target Passlens::core, which a plug-in links.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/PasslensTargets.cmake)
