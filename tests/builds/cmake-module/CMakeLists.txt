# cmake -B build
cmake_minimum_required(VERSION 3.22)
set(CUDA_RELEASE 12.9 CACHE STRING "")
find_package(Minictk REQUIRED)
minictk_fetch(CUDA ${CUDA_RELEASE} COMPONENTS nvcc)

set(CMAKE_CUDA_ARCHITECTURES 80)
project(app LANGUAGES CXX CUDA)
add_executable(app ../main.cpp ../saxpy.cu)
