add_subdirectory(model)
add_subdirectory(text)
add_subdirectory(io)
add_subdirectory(source)
