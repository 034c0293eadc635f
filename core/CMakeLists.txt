cmake_minimum_required(VERSION 3.25)
project(skewfit VERSION 0.2.0 LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/CompileOptions.cmake)

find_package(Threads REQUIRED)
find_package(hwy 1.0.3 REQUIRED)
find_package(fmt 9.1 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# Globbed, so that a new family is its own file and one line in family/list.def.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(skewfit STATIC ${sources})
add_library(skewfit::skewfit ALIAS skewfit)
skewfit_compile_options(skewfit)
target_compile_features(skewfit PUBLIC cxx_std_20)
target_include_directories(skewfit PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:include>)
set_source_files_properties(src/api/version.cpp PROPERTIES COMPILE_DEFINITIONS
                                                           SKEWFIT_VERSION="${PROJECT_VERSION}")

skewfit_precompile(skewfit)
if(SKEWFIT_SANITIZE)
  # Only the inner loops are optimised: elsewhere that costs more to compile than it saves to run.
  list(FILTER sources INCLUDE REGEX "/src/(simd|numeric|linalg|optimize|family|criterion|copula)/|/(row_accumulator|predictor)[.]cpp")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -Og SKIP_PRECOMPILE_HEADERS ON)
endif()

# What the sources see beyond the public headers. Tests and benchmarks link it too.
add_library(skewfit_internals INTERFACE)
target_include_directories(skewfit_internals INTERFACE src)
target_include_directories(skewfit_internals SYSTEM INTERFACE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(skewfit_internals INTERFACE hwy::hwy fmt::fmt Eigen3::Eigen Boost::headers
                                                  nlohmann_json::nlohmann_json)
target_link_libraries(skewfit PRIVATE $<BUILD_INTERFACE:skewfit_internals> hwy::hwy fmt::fmt
                                      PkgConfig::utf8proc Threads::Threads)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/skewfit)
write_basic_package_version_file(skewfitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS skewfit EXPORT skewfitTargets COMPONENT library)
install(DIRECTORY include/skewfit DESTINATION include COMPONENT library)
install(EXPORT skewfitTargets NAMESPACE skewfit:: DESTINATION ${package_dir} COMPONENT library)
install(FILES cmake/skewfitConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/skewfitConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT library)
