# A program that sees only include/gpusim/. The installation test also builds it as a project of its
# own, against an installed gpusim.
cmake_minimum_required(VERSION 3.25)
project(test_library LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(gpusim REQUIRED)
endif()
add_executable(test_library main.cpp)
target_link_libraries(test_library PRIVATE gpusim::gpusim)
