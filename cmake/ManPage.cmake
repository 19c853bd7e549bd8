# cmake -DGPUSIM=build/gpusim -DPAGE=gpusim.1 -P cmake/ManPage.cmake
#
# Writes the man page from the program's own help, so that the two cannot differ.

# What the program prints, with nothing in it that roff would act on.
function(ask result)
  execute_process(COMMAND ${GPUSIM} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REPLACE "\n." "\n\\&." text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Indented lines are tables and examples, and keep their layout.
function(format_description result text)
  string(REGEX REPLACE "((\n  [^\n]*)+)" "\n.EX\\1\n.EE" text "${text}")
  string(REPLACE "\n\n" "\n.PP\n" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(format_options result text)
  string(REGEX REPLACE "\n\n([A-Z][^\n]*):\n" "\n.SS \\1\n" text "${text}")
  string(REGEX REPLACE " *\n   +" " " text "${text}")
  string(REGEX REPLACE "\n  (\\\\-.) \\[ ([^ ]+) \\]" "\n  \\1, \\2" text "${text}")
  string(REGEX REPLACE "\n  ((\\\\-., )?[^ ]+)( [^ ]+|) +" "\n.TP\n\\\\fB\\1\\\\fI\\3\\\\fR\n\\\\&"
         text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(describe_command result name)
  ask(help ${name} --help)
  if(NOT help MATCHES "^Usage: ([^\n]*)(\n.*)\n\nOptions:(\n.*)$")
    message(FATAL_ERROR "The help of 'gpusim ${name}' is not a usage, a description and options")
  endif()
  set(usage "${CMAKE_MATCH_1}")
  format_description(description "${CMAKE_MATCH_2}")
  format_options(options "${CMAKE_MATCH_3}")
  string(TOUPPER ${name} title)
  set(${result} ".SH GPUSIM ${title}\n\\fB${usage}\\fR${description}${options}" PARENT_SCOPE)
endfunction()

ask(version --version)
string(STRIP "${version}" version)
ask(overview --help)
string(REGEX MATCH "^[^\n]*" introduction "${overview}")
string(REGEX MATCHALL "\n  [^ ]+" names "${overview}")
string(REGEX MATCH "(\n  [^\n]*)+" commands "${overview}")
string(REGEX REPLACE "\n  ([^ ]+) +" "\n.TP 13\n.B \\1\n" commands "${commands}")

set(page ".TH GPUSIM 1 \"\" \"${version}\"
.nr HY 0
.nh
.ad l
.SH NAME
gpusim \\- simulate a GPU's memory system from a CUDA program or a trace
.SH SYNOPSIS
.B gpusim
.IR COMMAND \" [\" ARGUMENTS ]
.SH DESCRIPTION
${introduction}${commands}
")
foreach(name IN LISTS names)
  string(REGEX REPLACE "[\n \\]" "" name "${name}")
  describe_command(section ${name})
  string(APPEND page "${section}")
endforeach()
string(APPEND page ".SH EXIT STATUS
0 when done, 1 on a failure or a result out of tolerance, 2 on bad usage or bad input.
A program that gpusim runs gives its own status, if that is not 0.
.SH ENVIRONMENT
.TP
.B GPUSIM_CACHE
The folder for compiled programs, in place of ~/.cache/gpusim.
.SH FILES
These are under the folder that gpusim was installed in, such as /usr.
.TP
.I share/gpusim/traces
Kernels captured on an H100, with the counters that it gave.
.TP
.I share/gpusim/configs
Copies of the built-in presets, to read or to start from.
.TP
.I share/doc/gpusim
The manual.
")
file(WRITE ${PAGE} "${page}")
