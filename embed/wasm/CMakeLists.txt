# WebAssembly modules of the Node addon's sources. They use none of Emscripten's JavaScript: lib/ provides their
# imports, and bundle.mjs packages them.
find_path(NODE_API_INCLUDE node_api.h REQUIRED NO_CMAKE_FIND_ROOT_PATH
  HINTS ${PROJECT_SOURCE_DIR}/node_modules/node-api-headers/include)

set(addon ${PROJECT_SOURCE_DIR}/embed/node/addon)
file(GLOB sources CONFIGURE_DEPENDS ${addon}/*.cpp)
list(REMOVE_ITEM sources ${addon}/module.cpp)

add_library(gatelang_wasm_addon STATIC ${sources})
gatelang_configure(gatelang_wasm_addon ${addon})
# In a unit of their own, these do not link the static initializers of the layers that formulas do not use.
foreach(name formulas handle_table napi_env options shape_table tape unicode)
  set_source_files_properties(${addon}/${name}.cpp PROPERTIES UNITY_GROUP for_formulas)
endforeach()
target_compile_options(gatelang_wasm_addon PRIVATE -Os)
target_include_directories(gatelang_wasm_addon SYSTEM PUBLIC ${NODE_API_INCLUDE})
target_compile_definitions(gatelang_wasm_addon PUBLIC NAPI_VERSION=10 "NAPI_EXTERN=")
target_link_libraries(gatelang_wasm_addon PUBLIC gatelang_tooling)

add_library(gatelang_wasm_support OBJECT native/exports.cpp native/float_formatting.cpp)
gatelang_configure(gatelang_wasm_support)
target_include_directories(gatelang_wasm_support PRIVATE ${addon})
target_link_libraries(gatelang_wasm_support PUBLIC gatelang_wasm_addon)

function(gatelang_add_wasm_module target name)
  add_executable(${target} ${addon}/module.cpp ${ARGN})
  gatelang_configure(${target})
  target_link_libraries(${target} PRIVATE gatelang_wasm_support)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD OFF OUTPUT_NAME ${name} SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  # The stack is larger than an engine's own, so that the engine detects an overflow first. At most 2 GiB of memory
  # keeps every pointer a positive 32-bit integer in JavaScript.
  target_link_options(${target} PRIVATE
    -Oz -Wno-version-check --no-entry -sSTANDALONE_WASM -sFILESYSTEM=0 -sERROR_ON_UNDEFINED_SYMBOLS=0 -sWARN_ON_UNDEFINED_SYMBOLS=0
    -sSTACK_SIZE=4MB -sINITIAL_HEAP=2MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB
    -sEXPORTED_FUNCTIONS=_malloc,_free,_napi_register_wasm_v1,_emscripten_stack_get_current,__emscripten_stack_restore
    LINKER:--allow-multiple-definition LINKER:--wrap=emscripten_resize_heap LINKER:-Map=${PROJECT_BINARY_DIR}/${name}.map)
endfunction()

gatelang_add_wasm_module(gatelang_node_wasm node native/files.cpp)
gatelang_add_wasm_module(gatelang_wasm gatelang)
target_compile_definitions(gatelang_wasm PRIVATE GATELANG_NO_REPLAY)
gatelang_add_wasm_module(gatelang_formula_wasm formula native/no_patterns.cpp)
target_compile_definitions(gatelang_formula_wasm PRIVATE GATELANG_FORMULAS_ONLY)
