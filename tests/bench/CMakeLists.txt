# tests/bench/run builds and drives these.
file(GLOB worker_sources CONFIGURE_DEPENDS native/*.cpp)
add_executable(bench_worker EXCLUDE_FROM_ALL ${worker_sources})
gatelang_configure(bench_worker)
target_link_libraries(bench_worker PRIVATE gatelang gatelang_c gatelang_runtime Boost::headers)

add_executable(bench_process EXCLUDE_FROM_ALL native/process.c)
gatelang_configure(bench_process)

# Benchmarks of one part of the product have directories of their own.
file(GLOB part_benchmarks CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS part_benchmarks)
  cmake_path(GET list_file PARENT_PATH directory)
  add_subdirectory(${directory} EXCLUDE_FROM_ALL)
endforeach()
