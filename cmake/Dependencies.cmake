# Every dependency is a distribution package; none is vendored.
if(GPUSIM_STATIC)
  set(Boost_USE_STATIC_LIBS ON)
  list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(zstd REQUIRED)

# Makes <name>::headers, for a library that has no CMake target and of which only headers are used.
function(gpusim_find_headers name header)
  string(TOUPPER ${name}_INCLUDE_DIR folder)
  find_path(${folder} ${header} REQUIRED)
  add_library(${name}::headers INTERFACE IMPORTED)
  target_include_directories(${name}::headers INTERFACE ${${folder}})
endfunction()
gpusim_find_headers(RapidJSON rapidjson/encodedstream.h)
gpusim_find_headers(xxHash xxhash.h)

if(GPUSIM_PROGRAM)
  find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
  find_package(spdlog REQUIRED)
endif()

if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Only so does the light <fmt/core.h> of older versions still declare fmt::format.
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()

if(GPUSIM_STATIC)
  # Distributions ship no archives of fmt, spdlog or toml++, but each also works from its headers.
  get_target_property(toml_headers tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)
  add_library(gpusim_toml_headers INTERFACE IMPORTED)
  target_include_directories(gpusim_toml_headers INTERFACE ${toml_headers})
  add_library(gpusim_spdlog_headers INTERFACE IMPORTED)
  target_compile_definitions(gpusim_spdlog_headers INTERFACE SPDLOG_FMT_EXTERNAL)
  target_include_directories(gpusim_spdlog_headers INTERFACE
                             $<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_INCLUDE_DIRECTORIES>)

  # An archive does not name what it needs. These are for the four filters that gpusim enables.
  find_package(BZip2 REQUIRED)
  find_package(ZLIB REQUIRED)
  target_link_libraries(LibArchive::LibArchive
                        INTERFACE BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB zstd::libzstd_static)

  set(GPUSIM_STATIC_fmt__fmt fmt::fmt-header-only)
  set(GPUSIM_STATIC_spdlog__spdlog gpusim_spdlog_headers fmt::fmt-header-only)
  set(GPUSIM_STATIC_tomlplusplus__tomlplusplus gpusim_toml_headers)
  set(GPUSIM_STATIC_zstd__libzstd_shared zstd::libzstd_static)
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()
