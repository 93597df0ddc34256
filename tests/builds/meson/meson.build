# minictk run --cuda 12.9 -- meson setup build
project('app', 'cpp', 'cuda')
executable('app', '../main.cpp', '../saxpy.cu', dependencies: dependency('cuda', modules: ['cudart']))
