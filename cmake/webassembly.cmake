# Options for every target of an Emscripten build. embed/wasm has those for linking.
add_compile_options(-fwasm-exceptions -msimd128)
add_link_options(-fwasm-exceptions)
# A module never exits, and formats no number by locale.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-c++-static-destructors>)
add_compile_definitions("FMT_STATIC_THOUSANDS_SEPARATOR=','" FMT_USE_LONG_DOUBLE=0)
# Everything is linked statically, and position-independent code is larger.
set(CMAKE_C_COMPILE_OPTIONS_PIC "")
set(CMAKE_CXX_COMPILE_OPTIONS_PIC "")

# Emscripten must not search the system's include directory, which has the C library's headers too.
set(header_directory ${PROJECT_BINARY_DIR}/third_party_headers)
file(MAKE_DIRECTORY ${header_directory})
foreach(library boost tao)
  find_path(GATELANG_${library}_PARENT ${library} PATHS /usr/local/include /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK ${GATELANG_${library}_PARENT}/${library} ${header_directory}/${library} SYMBOLIC)
endforeach()
foreach(target Boost::headers taocpp::pegtl)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${header_directory})
endforeach()

# The modules are single-threaded.
add_library(Threads::Threads INTERFACE IMPORTED)

# A page downloads the module, so size comes first, except in the code that runs for each answer.
set(CMAKE_C_FLAGS_RELEASE "-Oz -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-Oz -DNDEBUG")
function(gatelang_optimize_for_speed level directory)
  foreach(group IN LISTS ARGN)
    set(unit ${PROJECT_BINARY_DIR}/${directory}/CMakeFiles/gatelang_${directory}.dir/Unity/unity_in_${group}__cxx.cxx)
    set_source_files_properties(${unit} DIRECTORY ${PROJECT_SOURCE_DIR}/${directory} PROPERTIES COMPILE_OPTIONS ${level})
  endforeach()
endfunction()
cmake_language(DEFER CALL gatelang_optimize_for_speed -O2 runtime json text vm)
cmake_language(DEFER CALL gatelang_optimize_for_speed -Os runtime guards junk memory streaming values)
