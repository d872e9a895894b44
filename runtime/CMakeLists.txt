gatelang_add_layer(gatelang_runtime)
target_link_libraries(gatelang_runtime
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Boost::headers> PkgConfig::RE2 PkgConfig::PCRE2 PkgConfig::UTF8PROC PkgConfig::MD4C)
target_include_directories(gatelang_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# As an archive member of its own, it is left out of a host that links its own Boost.JSON.
set_source_files_properties(json/boost_json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(GATELANG_SQL)
  gatelang_embed_sqlite(gatelang_runtime)
else()
  file(GLOB sql_sources sql/*.cpp)
  set_source_files_properties(${sql_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
