# Makes rangeline.1.gz from the program's own help, so that the two cannot disagree.
# Run it with: cmake -Dprogram=PATH -Dversion=TEXT -P manual.cmake

# Appends the help of the command that the arguments name to the variable `commands`, escaped for
# roff. For a command that has subcommands, it appends the help of each of those instead.
function(add_help)
  execute_process(COMMAND ${program} ${ARGN} --help
    OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  if(help MATCHES "\nCommands:\n((  [^\n]*\n)+)")
    string(REGEX MATCHALL "\n  [a-z][a-z-]*" names "\n${CMAKE_MATCH_1}")
    foreach(name IN LISTS names)
      string(STRIP ${name} name)
      add_help(${ARGN} ${name})
    endforeach()
  else()
    string(REPLACE "\\" "\\e" help "${help}")
    string(REPLACE "-" "\\-" help "${help}")
    string(REPLACE "'" "\\(aq" help "${help}")
    string(REPLACE "\n." "\n\\&." help "${help}")
    string(JOIN " " title rangeline ${ARGN})
    string(APPEND commands ".SS ${title}\n.nf\n${help}.fi\n")
  endif()
  set(commands "${commands}" PARENT_SCOPE)
endfunction()

add_help()
configure_file(${CMAKE_CURRENT_LIST_DIR}/rangeline.1.in rangeline.1 @ONLY)
execute_process(COMMAND gzip -9nf rangeline.1 COMMAND_ERROR_IS_FATAL ANY)
