# What `cmake --install` puts under any prefix, and the .deb. No installed file names the prefix.
set(data ${CMAKE_INSTALL_DATADIR}/batchsight)
set(top ${PROJECT_SOURCE_DIR})

install(TARGETS batchsight)
install(FILES ${PROJECT_BINARY_DIR}/batchsight.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY ${top}/alerts/ DESTINATION ${data} PATTERN tests EXCLUDE)
install(DIRECTORY ${top}/grafana/dashboards ${top}/grafana/provisioning etc permissions
        DESTINATION ${data})
install(FILES compose/compose.yaml systemd/helpers.conf DESTINATION ${data})
install(PROGRAMS systemd/check-service DESTINATION ${data})
install(FILES systemd/batchsight.service systemd/batchsight-node.service
              systemd/batchsight-digest.service systemd/batchsight-digest.timer
        DESTINATION lib/systemd/system)
install(DIRECTORY ${top}/exporter/digest/templates/ DESTINATION ${data}/digest)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME batchsight)
install(DIRECTORY ${top}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
file(GLOB top_pages CONFIGURE_DEPENDS ${top}/*.md)
install(FILES ${top_pages} ${top}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(EXISTS ${BATCHSIGHT_CIVETWEB_SOURCE}/LICENSE.md)
  install(FILES ${BATCHSIGHT_CIVETWEB_SOURCE}/LICENSE.md
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/civetweb)
endif()

# Only in the .deb, whose installer keeps an administrator's changes.
install(DIRECTORY etc/ DESTINATION /etc COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS
    ${PROJECT_BINARY_DIR} batchsight Unspecified /
    ${PROJECT_BINARY_DIR} batchsight debian /)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The batchsight authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Prometheus exporter for HPC batch schedulers")
set(CPACK_PACKAGE_DESCRIPTION
    "Reads Slurm, Grid Engine, Torque, PBS and LSF, and comes with Grafana\ndashboards and alert rules.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "passwd, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
