find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(site)
add_subdirectory(support)

# The folders mirror the source; each with a CMakeLists.txt is one test program.
file(GLOB lists CONFIGURE_DEPENDS scrapers/*/CMakeLists.txt exporter/*/CMakeLists.txt sim/CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
