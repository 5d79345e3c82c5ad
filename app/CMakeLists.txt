add_library(passlens-request OBJECT request.cpp)
target_include_directories(passlens-request PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(passlens-request PUBLIC passlens-core)

passlens_sources(commands commands)
add_executable(passlens main.cpp command_line.cpp gui.cpp ${commands})
target_link_libraries(passlens PRIVATE passlens-request CLI11::CLI11)
passlens_precompile(passlens)
set_source_files_properties(
  gui.cpp PROPERTIES COMPILE_DEFINITIONS
                     PASSLENS_GUI_MODULE="${CMAKE_SHARED_LIBRARY_PREFIX}passlens-gui${CMAKE_SHARED_LIBRARY_SUFFIX}")

passlens_sources(interface ${PROJECT_SOURCE_DIR}/views window)
file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.qrc)
add_library(passlens-gui SHARED ${interface} ${resources})
set_target_properties(passlens-gui PROPERTIES AUTOMOC ON AUTORCC ON AUTOGEN_ORIGIN_DEPENDS OFF)
target_include_directories(passlens-gui PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(passlens-gui PUBLIC passlens-core Qt6::Widgets Qt6::Concurrent PRIVATE passlens-request)
passlens_precompile(passlens-gui <QAbstractItemView> <QAction> <QApplication> <QBoxLayout> <QKeyEvent> <QLabel> <QPainter>)

passlens_sources(worker layout_worker)
add_executable(passlens-layout ${worker})
target_include_directories(passlens-layout PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(passlens-layout PRIVATE PkgConfig::Graphviz ${DOT_LAYOUT_PLUGIN} fmt::fmt)
set_target_properties(passlens-layout PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(passlens-gui passlens-layout)
