# A program over a shared library that uses cuBLAS and the driver.
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)
find_package(CUDAToolkit REQUIRED)
add_library(maths SHARED maths.cpp)
target_link_libraries(maths PRIVATE CUDA::cublas CUDA::cuda_driver)
add_executable(app ../main.cpp)
target_link_libraries(app PRIVATE maths)
