file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(gatelang STATIC ${sources})
add_library(gatelang::gatelang ALIAS gatelang)
gatelang_configure(gatelang)
target_include_directories(gatelang
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
  PRIVATE src)
target_link_libraries(gatelang PRIVATE gatelang_lang gatelang_stdlib)

# For the tooling and the hosts, which also use the internal headers.
add_library(gatelang_internals INTERFACE)
target_include_directories(gatelang_internals INTERFACE src)
target_link_libraries(gatelang_internals INTERFACE gatelang gatelang_lang gatelang_stdlib)
