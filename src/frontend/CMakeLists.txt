add_subdirectory(capture)
add_subdirectory(emulate)
