# CMakeLists.txt: for a project of your own.
cmake_minimum_required(VERSION 3.17)
project(my-kernels C)
find_package(twincheck REQUIRED)

add_executable(my-runner leaky_relu.c)
target_link_libraries(my-runner PRIVATE twincheck::runner -static)

enable_testing()
add_test(NAME conformance COMMAND twincheck::driver run --runner $<TARGET_FILE:my-runner>)
