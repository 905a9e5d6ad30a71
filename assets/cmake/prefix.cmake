# A static library shows the linker every name that its files share, and a game may well have a
# queue_push of its own. The Makefile makes such names local with GNU binutils. Here any toolchain
# must do, so each is renamed as it is compiled: queue_push becomes rs__queue_push.
#
# The names are read from the headers among the files. Every shared name is in one, for the
# Makefile compiles with -Wmissing-prototypes.
function(roundsync_prefix_names target)
    set(headers ${ARGN})
    list(FILTER headers INCLUDE REGEX "\\.h$")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})

    set(defines "")
    foreach(header IN LISTS headers)
        file(READ "${header}" text)
        # A function whose declaration begins a line, or an extern object; each up to its name's end.
        string(REGEX MATCHALL "\n[a-z][A-Za-z0-9_ *]*\\(|\nextern [A-Za-z0-9_ *]*" found "${text}")
        list(FILTER found EXCLUDE REGEX "^\n(static|typedef) ")
        list(TRANSFORM found REPLACE "^.*[\n *]([A-Za-z0-9_]+)\\(?$" "#define \\1 rs__\\1\n")
        string(APPEND defines ${found})
    endforeach()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/prefix")
    file(CONFIGURE OUTPUT "${folder}/rs_prefix.h" CONTENT "${defines}")
    target_include_directories(${target} INTERFACE "${folder}")
    if(MSVC)
        target_compile_options(${target} INTERFACE /FIrs_prefix.h)
    else()
        target_compile_options(${target} INTERFACE "SHELL:-include rs_prefix.h")
    endif()
endfunction()
