find_package(Python 3.15 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(gatelang_python NOMINSIZE NOSTRIP NB_DOMAIN gatelang NB_SUPPRESS_WARNINGS ${sources})
gatelang_configure(gatelang_python)
target_link_libraries(gatelang_python PRIVATE gatelang_tooling)
target_compile_definitions(gatelang_python PRIVATE GATELANG_VERSION="${PROJECT_VERSION}")
set_target_properties(gatelang_python PROPERTIES OUTPUT_NAME _native)
if(LINUX)
  # Converting a value is mostly short calls into the interpreter.
  target_compile_options(gatelang_python PRIVATE -fno-plt)
endif()

if(SKBUILD)
  # The wheel holds the extension, the command, and every library of theirs that is not the system's own.
  if(APPLE)
    set(origin @loader_path)
  else()
    set(origin $ORIGIN)
    # The older kind of search path also serves the libraries' own dependencies.
    target_link_options(gatelang_python PRIVATE LINKER:--disable-new-dtags)
    target_link_options(gatelang_cli PRIVATE LINKER:--disable-new-dtags)
  endif()
  set_target_properties(gatelang_python PROPERTIES INSTALL_RPATH ${origin}/lib)
  set_target_properties(gatelang_cli PROPERTIES INSTALL_RPATH ${origin}/../lib)
  install(TARGETS gatelang_python gatelang_cli RUNTIME_DEPENDENCY_SET bundled
    LIBRARY DESTINATION gatelang COMPONENT python
    RUNTIME DESTINATION gatelang/bin COMPONENT python)
  install(RUNTIME_DEPENDENCY_SET bundled
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+)\\."
    LIBRARY DESTINATION gatelang/lib COMPONENT python)
  if(GATELANG_NOTICES)
    install(FILES ${GATELANG_NOTICES} DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
  endif()
else()
  # The same package, importable from the build tree's python/ directory.
  set(package ${PROJECT_BINARY_DIR}/python/gatelang)
  set_target_properties(gatelang_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package}/bin)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/gatelang ${package}/bin/gatelang SYMBOLIC)
  file(GLOB modules CONFIGURE_DEPENDS gatelang/*.py gatelang/*.pyi gatelang/py.typed)
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
