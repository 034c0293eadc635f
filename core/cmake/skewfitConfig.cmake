# Read by find_package(skewfit). The library is static, so its clients link these too.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(hwy)
find_dependency(fmt)
find_dependency(PkgConfig)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

include("${CMAKE_CURRENT_LIST_DIR}/skewfitTargets.cmake")
