# Compiles the sources in each subdirectory of `root` as one unit, which parses their headers once.
function(gatelang_group_sources target root)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${root} OUTPUT_VARIABLE relative)
    string(REGEX MATCH "^[a-z_]+/" directory ${relative})
    string(MAKE_C_IDENTIFIER "in_${directory}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# The compiler and the tooling are left out: they do not run for each answer, and would double the build's time.
function(gatelang_apply_profile target)
  if(NOT target MATCHES "^gatelang(_runtime|_stdlib|_c|_python|_node)?$")
    return()
  elseif(GATELANG_PROFILE STREQUAL generate)
    target_compile_options(${target} PRIVATE -fprofile-generate)
    target_link_options(${target} PUBLIC -fprofile-generate)
  elseif(GATELANG_PROFILE STREQUAL use)
    target_compile_options(${target} PRIVATE -fprofile-use -fprofile-partial-training -Wno-missing-profile)
  endif()
endfunction()

# The language level and warnings of every target in the project. An optional argument is the root of its unity groups.
function(gatelang_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${GATELANG_WERROR}>:-Werror>)
  # A fused multiply-add rounds once, so contraction would make a formula's digits depend on the processor.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  gatelang_apply_profile(${target})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # GCC would read a Value back as one vector just after writing it as two words, which stalls the processor.
    target_compile_options(${target} PRIVATE -mno-stv -fno-tree-slp-vectorize)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # It takes a view of a temporary Value, which owns nothing, for a reference into that Value.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
  endif()
  set_target_properties(${target} PROPERTIES
    C_STANDARD 23 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF CXX_STANDARD 23 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # The rest of the code, and all of it under ThreadSanitizer's few tests, takes longer to optimise than to run.
  if(GATELANG_SANITIZE MATCHES address AND target MATCHES "^gatelang_(runtime|stdlib|lang)$")
    target_compile_options(${target} PRIVATE -O1)
  endif()
  if(GATELANG_PRECOMPILE)
    foreach(header algorithm chrono expected filesystem functional map memory optional ranges unordered_map variant
        fmt/format.h)
      target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
    endforeach()
  endif()
  if(GATELANG_UNITY)
    set(root ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR})
    list(GET root 0 root)
    gatelang_group_sources(${target} ${root})
  endif()
endfunction()

# A library of every source below the current directory. Only targets that link it can include its headers.
function(gatelang_add_layer target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources} ${ARGN})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  gatelang_configure(${target})
endfunction()
