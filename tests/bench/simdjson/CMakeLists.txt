# The simdjson peer. On-Demand chooses its instructions when it is compiled, so it is built for this processor.
find_package(simdjson CONFIG QUIET)
if(simdjson_FOUND)
  add_executable(bench_simdjson peer.cpp ../native/worker.cpp)
  gatelang_configure(bench_simdjson)
  target_compile_options(bench_simdjson PRIVATE -O3 -march=native -ftree-slp-vectorize)
  target_link_libraries(bench_simdjson PRIVATE simdjson::simdjson gatelang_runtime Boost::headers PkgConfig::RE2)
endif()
