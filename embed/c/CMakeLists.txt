add_library(gatelang_c SHARED handles.cpp checks.cpp ladder.cpp streams.cpp)
add_library(gatelang::c ALIAS gatelang_c)
gatelang_configure(gatelang_c)
target_include_directories(gatelang_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gatelang_c PRIVATE gatelang_internals)
set_target_properties(gatelang_c PROPERTIES
  OUTPUT_NAME gatelang EXPORT_NAME c VERSION 1.${PROJECT_VERSION_MINOR} SOVERSION 1 INTERFACE_COMPILE_FEATURES "")
if(NOT APPLE)
  # A thread's scratch memory is freed by this library's code when the thread ends, so it must never be unloaded.
  target_link_options(gatelang_c PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
endif()
