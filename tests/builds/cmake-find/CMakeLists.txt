# minictk run --cuda 12.9 -c cudart -- sh -c 'cmake -B build -DCUDAToolkit_ROOT="$CUDA_PATH"'
# CMake 3.25 needs the -D only for a toolkit with no nvcc.
cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)
find_package(CUDAToolkit REQUIRED)
add_executable(app ../host_only.cpp)
target_link_libraries(app PRIVATE CUDA::cudart)
