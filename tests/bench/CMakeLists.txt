file(GLOB experiment_sources CONFIGURE_DEPENDS experiments/*.c)
embed_kernels(untuned_kernels experiments)
add_executable(experiments ${experiment_sources} ${untuned_kernels})
target_link_libraries(experiments PRIVATE libburnish)

add_executable(count_bench count.c)
target_link_libraries(count_bench PRIVATE libburnish)

add_executable(latency_bench latency.c ../camera/fake_camera.c)
target_compile_definitions(latency_bench PRIVATE _GNU_SOURCE)
target_link_libraries(latency_bench PRIVATE libburnish)
