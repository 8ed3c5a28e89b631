# resolvent_embed(TARGET FUNCTION FOLDER GLOB...) builds text files into a target. It defines
#   std::optional<std::string_view> resolvent::FUNCTION(std::string_view path)
# which gives the text of each file that a glob matches, by its path from the folder.
function(resolvent_embed target function folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DFOLDER=${folder}
            "-DFILES=${files}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_FILE} ${files}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# The rest is the build step.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

set(cases "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH path ${FOLDER} ${file})
  file(READ ${file} text)
  string(APPEND cases "  if (path == \"${path}\") return R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "#include <optional>
#include <string_view>

namespace resolvent {
std::optional<std::string_view> ${FUNCTION}(std::string_view path) {
${cases}  return std::nullopt;
}
}
")
