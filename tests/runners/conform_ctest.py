"""CTest with a GoogleTest program among its entries, beside "ctest"."""
import re

from conformance import Native, copy_project
from cpp_projects import gtest_verdicts, mend  # noqa: F401

LISTS = r"""cmake_minimum_required(VERSION 3.22)
project(sample CXX)
enable_testing()
add_executable(cases gtest_cases.cpp)
target_link_libraries(cases gtest)
function(entry name script)
  add_test(NAME "${name}" COMMAND sh -c "${script}" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  if(ARGN)
    set_tests_properties("${name}" PROPERTIES ${ARGN})
  endif()
endfunction()
add_test(NAME cases COMMAND cases WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME one-case COMMAND cases --gtest_filter=Shapes.Volume)
add_test(NAME judged-whole COMMAND cases)
set_tests_properties(judged-whole PROPERTIES PASS_REGULAR_EXPRESSION "PASSED.* 8 tests")
entry("odd ]=] Passed *** .*" true)
entry(fails "[ ! -e fail ]")
entry(crashes "[ ! -e fail ] || kill -SEGV $$")
entry(hangs "[ ! -e fail ] || exec sleep 60" TIMEOUT 3)
entry(skipped "exit 77" SKIP_RETURN_CODE 77)
entry(skipped-by-text "echo later" SKIP_REGULAR_EXPRESSION later)
entry(disabled false DISABLED ON)
entry(known-bug "[ -e fail ]" WILL_FAIL ON)
entry(bad-text "ls" FAIL_REGULAR_EXPRESSION fail)
entry(variable "[ $SHAPES = 1 ]" ENVIRONMENT SHAPES=1)
entry(after-a-failure true DEPENDS fails)
entry(set-up "mkdir build/room" FIXTURES_SETUP room)
entry(in-room "[ -d build/room ]" FIXTURES_REQUIRED room)
entry(clean-up "rmdir build/room" FIXTURES_CLEANUP room)
entry(bad-set-up "[ ! -e fail ]" FIXTURES_SETUP cellar)
entry(in-cellar true FIXTURES_REQUIRED cellar)
"""


def prepare(project):
    copy_project(project, "cpp", {"CMakeLists.txt": LISTS, ".gitignore": "build\n", "fail": ""})
    project.call("cmake", "-S", ".", "-B", "build", "-DCMAKE_CXX_FLAGS=--coverage")
    project.call("cmake", "--build", "build")


def native(project):
    done = project.call("ctest", "--test-dir", "build", "--verbose", status=None)
    verdicts = gtest_verdicts("\n".join(re.findall(r"^1: .*", done.stdout, re.M)), "cases/")
    for name, status in re.findall(r"Test +#\d+: (.*?) \.{3,} *(.*)", done.stdout)[1:]:
        verdicts[name] = ("pass" if status.startswith("Passed") else
                          "skip" if re.search("Skipped|Disabled", status) else "fail")
    return Native(verdicts, done.returncode)
