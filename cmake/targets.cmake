# What all of the project's own code is compiled with.
add_library(rangeline_options INTERFACE)
target_include_directories(rangeline_options INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_compile_definitions(rangeline_options INTERFACE RANGELINE_VERSION="${PROJECT_VERSION}")
target_compile_options(rangeline_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
  -Wno-missing-field-initializers # Designated initialisers leave members at their defaults.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 misfires inside std::string (GCC bug 105329).
  $<$<BOOL:${RANGELINE_WERROR}>:-Werror>)
if(RANGELINE_FUZZ)
  set(RANGELINE_SANITIZE address,undefined,fuzzer-no-link)
  target_compile_definitions(rangeline_options INTERFACE _GLIBCXX_ASSERTIONS)
endif()
if(RANGELINE_SANITIZE)
  target_compile_options(rangeline_options INTERFACE
    -fsanitize=${RANGELINE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  target_link_options(rangeline_options INTERFACE -fsanitize=${RANGELINE_SANITIZE})
else()
  # Eigen's assertions make its code slow to compile. Sanitized and debug builds keep them.
  target_compile_definitions(rangeline_options INTERFACE $<$<CONFIG:Release>:EIGEN_NO_DEBUG>)
endif()

# rangeline_sources(OUT FOLDER... [EXCEPT FOLDER]): sets OUT to the C++ sources in the folders and
# below them.
function(rangeline_sources out)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX /${arg_EXCEPT}/)
  endif()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# rangeline_library(NAME FOLDERS ... [EXCEPT FOLDER] LINKS ...): a static library of their sources.
function(rangeline_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "FOLDERS;LINKS")
  rangeline_sources(sources ${arg_FOLDERS} EXCEPT ${arg_EXCEPT})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC rangeline_options ${arg_LINKS})
endfunction()
