# The Node addon, which lands at the top of the build directory as gatelang.node.
find_program(NODE_PROGRAM node REQUIRED)
file(REAL_PATH ${NODE_PROGRAM} node_program)
cmake_path(GET node_program PARENT_PATH node_directory)
find_path(NODE_API_INCLUDE node_api.h REQUIRED
  HINTS ${node_directory}/../include/node ${PROJECT_SOURCE_DIR}/node_modules/node-api-headers/include)

file(GLOB sources CONFIGURE_DEPENDS addon/*.cpp)
add_library(gatelang_node MODULE ${sources})
gatelang_configure(gatelang_node)
target_include_directories(gatelang_node SYSTEM PRIVATE ${NODE_API_INCLUDE})
target_compile_definitions(gatelang_node PRIVATE NAPI_VERSION=10)
target_link_libraries(gatelang_node PRIVATE gatelang_tooling)
set_target_properties(gatelang_node PROPERTIES
  OUTPUT_NAME gatelang PREFIX "" SUFFIX .node LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(APPLE)
  target_link_options(gatelang_node PRIVATE -undefined dynamic_lookup)
else()
  # Node unloads a worker's addons before its thread ends, and the thread's pools are freed only then.
  target_link_options(gatelang_node PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
endif()
