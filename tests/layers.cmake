# Fails if a source file includes a header of a later layer. Run it in the project's top folder.
set(layers
    engine/term/ engine/syntax/ engine/compiler/ engine/database/ engine/machine/ engine/native/
    engine/library/ engine/analysis/ engine/solver/ protocol/
    server/util/ server/options.hpp server/metrics/ server/auth/ server/scheduling/ server/store/
    server/theories/ server/persistence/ server/query/ server/sessions/
    server/cursors/ server/api/ server/net/ server/ clients/)

function(find_layer path result)
  set(index 0)
  foreach(layer ${layers})
    if(path MATCHES "^${layer}")
      break()
    endif()
    math(EXPR index "${index} + 1")
  endforeach()
  set(${result} ${index} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     engine/*.?pp protocol/*.?pp server/*.?pp clients/cli/*.?pp)
if(NOT sources)
  message(FATAL_ERROR "no sources here")
endif()
foreach(source ${sources})
  find_layer(${source} own)
  file(STRINGS ${source} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
  foreach(header ${includes})
    find_layer(${header} other)
    if(other GREATER own)
      message(SEND_ERROR "${source} includes ${header}, which is of a later layer")
    endif()
  endforeach()
endforeach()
