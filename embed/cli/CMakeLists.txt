find_package(CLI11 2.1 CONFIG REQUIRED)

# Each file in commands/ is the command of that name.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.cpp)
list(TRANSFORM commands REPLACE "(.+)\\.cpp" "GATELANG_COMMAND(\\1)")
list(JOIN commands "\n" commands)
file(CONFIGURE OUTPUT commands/list.inc CONTENT "${commands}\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gatelang_cli ${sources})
gatelang_configure(gatelang_cli)
set_target_properties(gatelang_cli PROPERTIES OUTPUT_NAME gatelang RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(gatelang_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gatelang_cli PRIVATE gatelang_tooling CLI11::CLI11)

# Arguments are parsed once, and CLI11 is slow to compile. At -O0, the whole program would link this file's slow copies
# of the standard library's inline functions.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS GATELANG_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS $<$<CONFIG:Release>:-O1> SKIP_UNITY_BUILD_INCLUSION ON)
