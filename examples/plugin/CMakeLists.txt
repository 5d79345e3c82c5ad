add_library(example-plugin MODULE square_by_multiplying.cpp)
target_link_libraries(example-plugin PRIVATE passlens-core)
target_compile_definitions(example-plugin PRIVATE PASSLENS_VERSION="${Passlens_VERSION}")
set_target_properties(example-plugin PROPERTIES PREFIX "")
