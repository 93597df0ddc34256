# minictk run --cuda 12.9 -- cmake -B build
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)
set(CMAKE_CUDA_ARCHITECTURES 80)
enable_language(CUDA)
add_executable(app ../main.cpp ../saxpy.cu)
