# Builds the compiled dependencies from GATELANG_SOURCES, under the target names that dependencies.cmake defines.

function(gatelang_add_dependency name alias include_directory)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  add_library(${alias} ALIAS ${name})
  target_compile_options(${name} PRIVATE -w -ffunction-sections -fdata-sections)
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CXX_STANDARD 17)
  # A native build includes the system's headers, which are the same version, so it can reuse a default build's objects.
  if(EMSCRIPTEN)
    target_include_directories(${name} SYSTEM INTERFACE ${include_directory})
  endif()
  target_include_directories(${name} PRIVATE ${include_directory})
endfunction()

set(root ${GATELANG_SOURCES}/fmtlib)
gatelang_add_dependency(source_fmt fmt::fmt ${root}/include ${root}/src/format.cc)

set(root ${GATELANG_SOURCES}/re2)
file(GLOB sources ${root}/re2/*.cc)
list(FILTER sources EXCLUDE REGEX "/(filtered_re2|prefilter|prefilter_tree|mimics_pcre)\\.cc$")
gatelang_add_dependency(source_re2 PkgConfig::RE2 ${root} ${sources} ${root}/util/rune.cc ${root}/util/strutil.cc)

set(root ${GATELANG_SOURCES}/pcre2/src)
set(generated ${PROJECT_BINARY_DIR}/pcre2)
configure_file(${root}/config.h.generic ${generated}/config.h COPYONLY)
configure_file(${root}/pcre2.h.generic ${generated}/pcre2.h COPYONLY)
configure_file(${root}/pcre2_chartables.c.dist ${generated}/pcre2_chartables.c COPYONLY)
file(GLOB sources ${root}/pcre2_*.c)
list(FILTER sources EXCLUDE REGEX
  "/pcre2_(convert|dfa_match|dftables|fuzzsupport|jit_match|jit_misc|jit_test|printint|serialize|substitute|ucptables)\\.c$")
gatelang_add_dependency(source_pcre2 PkgConfig::PCRE2 ${generated} ${sources} ${generated}/pcre2_chartables.c)
target_include_directories(source_pcre2 PRIVATE ${root})
target_compile_definitions(source_pcre2 PRIVATE
  HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=8 SUPPORT_UNICODE $<$<NOT:$<BOOL:${EMSCRIPTEN}>>:SUPPORT_JIT>)

set(root ${GATELANG_SOURCES}/utf8proc)
gatelang_add_dependency(source_utf8proc PkgConfig::UTF8PROC ${root} ${root}/utf8proc.c)
target_compile_definitions(source_utf8proc PRIVATE UTF8PROC_STATIC)

set(root ${GATELANG_SOURCES}/md4c/src)
gatelang_add_dependency(source_md4c PkgConfig::MD4C ${root} ${root}/md4c.c)

if(NOT EMSCRIPTEN)
  # As the system package defines it. It only sets the visibility of symbols.
  target_compile_definitions(source_fmt INTERFACE FMT_SHARED)
  # As the system package defines it. It only sets the visibility of symbols.
  target_compile_definitions(source_fmt INTERFACE FMT_SHARED)
  find_package(Threads REQUIRED)
  find_package(Boost 1.81 CONFIG REQUIRED)
  find_package(pegtl 3.2 CONFIG REQUIRED)
  # With the C++ runtime inside, and private, a binary needs only the C library.
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--gc-sections)
endif()
