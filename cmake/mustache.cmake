# The target `mustache`: one header, which the scripts also leave in build/tools for conda-forge's
# toolchain.
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp HINTS ${PROJECT_SOURCE_DIR}/build/tools/mustache
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_library(mustache INTERFACE)
target_include_directories(mustache SYSTEM INTERFACE ${MUSTACHE_INCLUDE_DIR})

# Compiles in the files of the calling folder's templates/, so that the program needs none. In
# HEADER.in, @NAME@ stands for the text of NAME.*.
function(batchsight_templates target header)
  file(GLOB templates CONFIGURE_DEPENDS templates/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
  foreach(template IN LISTS templates)
    get_filename_component(name ${template} NAME_WE)
    file(READ ${template} ${name})
  endforeach()
  configure_file(${header}.in ${header} @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
