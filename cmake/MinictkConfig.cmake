# Fetches a CUDA toolkit at configure time. Call it before project() enables CUDA:
#
#   find_package(Minictk REQUIRED)
#   minictk_fetch(CUDA 12.9 WITH cublas)
#   project(app LANGUAGES CXX CUDA)
#
# minictk_fetch([CUDA version] [SOURCE nvidia|conda] [COMPONENTS name...] [WITH name...]
#               [ARCH architecture...] [PREFIX dir] [SLIM] [LINK_ONLY] [LOCKED] [OPTIONS argument...])
#
# With no CUDA, minictk.toml decides. Sets CUDAToolkit_ROOT, CMAKE_CUDA_COMPILER and, where the
# default host compiler is too new, CMAKE_CUDA_HOST_COMPILER. A compiler of your choice is kept,
# unless CUDACXX names another release. ARCH or the project's `arch` sets CMAKE_CUDA_ARCHITECTURES.
find_program(MINICTK_EXECUTABLE minictk HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REQUIRED)

function(minictk_fetch)
  cmake_parse_arguments(PARSE_ARGV 0 arg "SLIM;LINK_ONLY;LOCKED" "CUDA;SOURCE;PREFIX"
    "COMPONENTS;WITH;ARCH;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "minictk_fetch: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  set(options ${arg_OPTIONS})
  foreach(name CUDA SOURCE PREFIX COMPONENTS WITH ARCH)
    string(TOLOWER ${name} option)
    foreach(value IN LISTS arg_${name})
      list(APPEND options "--${option}=${value}")
    endforeach()
  endforeach()
  foreach(name SLIM LINK_ONLY LOCKED)
    string(TOLOWER ${name} option)
    string(REPLACE _ - option ${option})
    if(arg_${name})
      list(APPEND options --${option})
    endif()
  endforeach()

  foreach(step "fetch;--no-self-test" "env;--format=json")
    execute_process(COMMAND "${MINICTK_EXECUTABLE}" ${step} ${options} ENCODING UTF-8
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" OUTPUT_VARIABLE exports RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "minictk could not get the CUDA toolkit; its message is above")
    endif()
  endforeach()
  foreach(file minictk.toml minictk.lock)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    endif()
  endforeach()

  string(JSON root GET "${exports}" CUDA_PATH)
  file(TO_CMAKE_PATH "${root}" root)
  # FindCUDAToolkit caches its paths, so it would mix the two toolkits.
  if(MINICTK_FETCHED_ROOT AND NOT MINICTK_FETCHED_ROOT STREQUAL root)
    message(FATAL_ERROR "This build folder was configured with the toolkit at "
      "${MINICTK_FETCHED_ROOT}. Configure it again with --fresh to use ${root}.")
  endif()
  set(MINICTK_FETCHED_ROOT "${root}" CACHE INTERNAL "")
  set(CUDAToolkit_ROOT "${root}" CACHE PATH "The toolkit that minictk fetched" FORCE)
  # project() and find_package() read these, and so does each compiler that they try.
  string(JSON count LENGTH "${exports}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON name MEMBER "${exports}" ${index})
    string(JSON value GET "${exports}" ${name})
    # CMake gives no -I or -L for a folder in which the compiler looks while it is tried, and the
    # build may run without the exports.
    if(NOT name MATCHES "^(C_INCLUDE_PATH|CPLUS_INCLUDE_PATH|LIBRARY_PATH|MINICTK_ACTIVE_.*)$")
      set(ENV{${name}} "${value}")
    endif()
  endforeach()
  # These fail a build that would take a header from another CUDA, also without the exports.
  if("$ENV{CMAKE_LIBRARY_PATH}" MATCHES "^([^:]*/guards/[0-9a-f]+)/lib")
    include_directories(SYSTEM "${CMAKE_MATCH_1}/include")
  endif()
  file(GLOB nvcc "${root}/bin/nvcc" "${root}/bin/nvcc.exe")
  if(nvcc AND NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "")
  endif()
  # A value that the user has given with -D stays.
  string(JSON architectures ERROR_VARIABLE has_none GET "${exports}" CUDAARCHS)
  if(architectures AND (NOT DEFINED CMAKE_CUDA_ARCHITECTURES
      OR "${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "${MINICTK_ARCHITECTURES}"))
    set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures" FORCE)
    set(MINICTK_ARCHITECTURES "${architectures}" CACHE INTERNAL "")
  endif()
  if(CMAKE_GENERATOR MATCHES "Visual Studio" AND NOT CMAKE_GENERATOR_TOOLSET)
    set(CMAKE_GENERATOR_TOOLSET "cuda=${root}" CACHE INTERNAL "")
  endif()
  string(JSON host ERROR_VARIABLE has_none GET "${exports}" CUDAHOSTCXX)
  if(host AND NOT DEFINED CMAKE_CUDA_HOST_COMPILER)
    set(CMAKE_CUDA_HOST_COMPILER "${host}" CACHE FILEPATH "")
  endif()
endfunction()
