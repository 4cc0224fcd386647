# CMake takes us for gcc, learns the system's library folders from the link line, and builds a shared library.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'const char *word(void) { return "linked"; }' >word.c
echo 'int puts(const char *); const char *word(void); int main(void) { puts(word()); }' >main.c
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(sample C)
find_library(MATH m)
get_filename_component(MATH_NAME "${MATH}" NAME)
file(WRITE found "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_LIBRARY_ARCHITECTURE} ${MATH_NAME}\n")
add_library(word SHARED word.c)
add_executable(main main.c)
target_link_libraries(main word)
END
cmake -S . -B built >&2
cat found # expect: GNU 12.2.0 x86_64-linux-gnu libm.so
cmake --build built >&2
built/main # expect: linked
