# Makes the static library minictk_<name> of src/<name>/. Its users do not see its LIBRARIES.
function(minictk_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;HIDES;LIBRARIES;PUBLIC_LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/src/${name}/posix/")
  else()
    list(FILTER sources EXCLUDE REGEX "/src/${name}/windows/")
  endif()
  add_library(minictk_${name} STATIC ${sources})
  # A unity build compiles a module as one file, which parses the libraries' headers once.
  set_target_properties(minictk_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  list(TRANSFORM module_USES PREPEND minictk_)
  list(TRANSFORM module_LIBRARIES PREPEND library::)
  list(TRANSFORM module_PUBLIC_LIBRARIES PREPEND library::)
  target_include_directories(minictk_${name} PUBLIC include)
  target_link_libraries(minictk_${name}
    PUBLIC ${module_USES} ${module_PUBLIC_LIBRARIES} Threads::Threads
    PRIVATE ${module_LIBRARIES} library::fmt)
endfunction()
