# Writes FILES to OUTPUT as a list of C++ string literals. The #line directives make a build log
# name the file that a message is about.
set(text "")
foreach(name IN LISTS FILES)
  file(READ ${name} source)
  string(APPEND text "R\"opencl(#line 1 \"${name}\"\n${source})opencl\",\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")
