# The command goes in bin/. All that only it loads goes in one private folder, where the parts find each other.
set(private_dir ${CMAKE_INSTALL_LIBDIR}/passlens)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Passlens)
set(data_dir ${CMAKE_INSTALL_DATADIR})

if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()
file(RELATIVE_PATH bin_to_private ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/passlens)
set_target_properties(passlens PROPERTIES INSTALL_RPATH ${origin}/${bin_to_private})
set_target_properties(passlens-gui PROPERTIES INSTALL_RPATH ${origin})

install(TARGETS passlens)
install(TARGETS passlens-gui passlens-layout LIBRARY DESTINATION ${private_dir} RUNTIME DESTINATION ${private_dir})

# What a plug-in builds against.
include(CMakePackageConfigHelpers)
set_target_properties(passlens-core PROPERTIES EXPORT_NAME core)
target_compile_definitions(passlens-core INTERFACE $<INSTALL_INTERFACE:PASSLENS_VERSION="${PROJECT_VERSION}">)
install(
  TARGETS passlens-core
  EXPORT PasslensTargets
  LIBRARY DESTINATION ${private_dir}
  RUNTIME DESTINATION ${private_dir}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/passlens)
install(EXPORT PasslensTargets NAMESPACE Passlens:: DESTINATION ${config_dir})
write_basic_package_version_file(PasslensConfigVersion.cmake COMPATIBILITY ExactVersion)
install(FILES PasslensConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/PasslensConfigVersion.cmake DESTINATION ${config_dir})
foreach(layer IN ITEMS base ir eval memory npu rewrite passes)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/${layer} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/passlens
          FILES_MATCHING PATTERN *.h PATTERN *.def)
endforeach()

# The desktop and the shell.
install(FILES passlens.desktop DESTINATION ${data_dir}/applications)
install(FILES org.passlens.Passlens.metainfo.xml DESTINATION ${data_dir}/metainfo)
install(FILES mime.xml DESTINATION ${data_dir}/mime/packages RENAME passlens.xml)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/passlens.svg DESTINATION ${data_dir}/icons/hicolor/scalable/apps)
install(FILES completion.bash DESTINATION ${data_dir}/bash-completion/completions RENAME passlens)

set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/passlens)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc_dir} RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/resources/fonts/OFL.txt DESTINATION ${doc_dir} RENAME font-licence.txt)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${doc_dir})

# The man page is made from the commands' own help, so the two cannot disagree.
set(man_page ${CMAKE_CURRENT_BINARY_DIR}/passlens.1)
install(CODE "set(PASSLENS [[$<TARGET_FILE:passlens>]])\n  set(MAN_PAGE [[${man_page}]])")
install(SCRIPT man_page.cmake)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME passlens)
set(CPACK_PACKAGE_CONTACT "The Passlens developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Passlens opens .tflite and TOSA models, draws them, steps through optimisation
passes with a diff and estimates for Ethos-U and TFLite Micro, and exports any step.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads its platform plug-ins at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS qt6-qpa-plugins)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "shared-mime-info, hicolor-icon-theme")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libfmt-dev, qt6-wayland")
include(CPack)
