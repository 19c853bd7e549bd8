# Builds text files into `target`, as `std::span<const EmbeddedFile> <function>()`, which `header`
# declares. Editing one of the files configures again. A file is named by its stem or, with ROOT, by
# its path from that folder.
function(gpusim_embed_files target header function)
  cmake_parse_arguments(PARSE_ARGV 3 EMBED "" "ROOT" "")
  set(paths ${EMBED_UNPARSED_ARGUMENTS})
  set(rows "")
  foreach(path IN LISTS paths)
    cmake_path(GET path STEM name)
    if(EMBED_ROOT)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${EMBED_ROOT} OUTPUT_VARIABLE name)
    endif()
    file(READ ${path} text)
    string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})

  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "@header@"

std::span<const gpusim::EmbeddedFile> gpusim::@function@() {
  static constexpr EmbeddedFile kFiles[] = {
@rows@  };
  return kFiles;
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()

# The same for the styles and scripts of an HTML page, which are named in the order that they take in
# the page. They are in `folder`, below the current one.
function(gpusim_embed_page_files target header function folder)
  set(root ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE paths)
  gpusim_embed_files(${target} ${header} ${function} ${paths} ROOT ${root})
endfunction()
