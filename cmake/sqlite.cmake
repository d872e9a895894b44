# Adds a private copy of the system's static SQLite to `target`, with a prefix on each of its symbols. SQLite's allocator
# and heap limit are global, so the sandbox cannot share a copy with the host.
function(gatelang_embed_sqlite target)
  find_path(SQLITE_INCLUDE_DIRECTORY sqlite3.h REQUIRED)
  find_library(SQLITE_ARCHIVE libsqlite3.a REQUIRED)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SQLITE_ARCHIVE})

  execute_process(COMMAND ${CMAKE_NM} --extern-only --defined-only ${SQLITE_ARCHIVE}
    OUTPUT_VARIABLE listing ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[A-Za-z0-9_]+\n" symbols "${listing}")
  list(TRANSFORM symbols REPLACE "(.+)\n" "\\1 gatelang_\\1")
  list(JOIN symbols "\n" renames)
  file(CONFIGURE OUTPUT sqlite_symbols.txt CONTENT "${renames}\n")
  list(FILTER symbols INCLUDE REGEX "^sqlite3_")
  list(JOIN symbols "\n#define " definitions)
  file(CONFIGURE OUTPUT generated/private_sqlite.h
    CONTENT "#pragma once\n#define ${definitions}\n#include \"${SQLITE_INCLUDE_DIRECTORY}/sqlite3.h\"\n")

  add_custom_command(OUTPUT private_sqlite.o
    COMMAND ${CMAKE_LINKER} -r --whole-archive ${SQLITE_ARCHIVE} -o private_sqlite.o
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=sqlite_symbols.txt private_sqlite.o
    DEPENDS ${SQLITE_ARCHIVE} ${CMAKE_CURRENT_BINARY_DIR}/sqlite_symbols.txt VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/private_sqlite.o)
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
  # Debian's objects are position-independent only if their symbols are hidden.
  target_link_options(${target} INTERFACE LINKER:--exclude-libs,lib${target}.a)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} m)
endfunction()
