if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

find_program(CCACHE ccache)
if(CCACHE AND UNIX AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without this setting ccache keeps nothing that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

if(NOT MSVC)
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  # Fused multiply-adds would make float results, and with them checks, depend on the processor.
  add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
  if(PASSLENS_WERROR)
    add_compile_options(-Werror)
  endif()
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these on correct uses of std::string, std::vector and std::optional.
  add_compile_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread
                      -Wno-maybe-uninitialized -Wno-free-nonheap-object -Wno-nonnull)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Fewer symbols to look up and libraries to load keep start-up short.
  add_compile_options(-fno-semantic-interposition)
  add_link_options(LINKER:--as-needed LINKER:-Bsymbolic-functions)
  find_program(MOLD mold)
  if(MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()

if(PASSLENS_SANITIZE)
  add_compile_options(-fsanitize=${PASSLENS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PASSLENS_SANITIZE})
endif()
if(PASSLENS_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Every .cpp and .h in or below the given folders.
function(passlens_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE sources)
  list(TRANSFORM ARGN APPEND /*.h OUTPUT_VARIABLE headers)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${sources} ${headers})
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Parsing the standard library, and any further headers given, would otherwise be half of a target's build time.
function(passlens_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <filesystem> <functional> <map> <memory> <optional>
                            <set> <span> <string> <unordered_map> <variant> <vector> <fmt/core.h> ${ARGN})
endfunction()
