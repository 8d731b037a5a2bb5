# cargo build --release && cmake -S examples/cpp -B target/cpp && cmake --build target/cpp && target/cpp/yard
cmake_minimum_required(VERSION 3.18)
project(yard CXX)

set(WAYPOST_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE PATH "Waypost's source, or an unpacked release")
find_library(WAYPOST_LIBRARY NAMES waypost.dll waypost REQUIRED
             HINTS "${WAYPOST_DIR}/lib" "${WAYPOST_DIR}/target/release")

add_executable(yard yard.cpp)
target_compile_features(yard PRIVATE cxx_std_17)
target_compile_definitions(yard PRIVATE SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/guards.lua")
target_include_directories(yard PRIVATE "${WAYPOST_DIR}/include")
target_link_libraries(yard PRIVATE "${WAYPOST_LIBRARY}")
