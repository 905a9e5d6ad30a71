# What each library must be linked with, whether it is built in a game or installed.
# roundsync_client_needs is empty where rs_client cannot be had.

set(roundsync_core_needs "")
if(NOT WIN32)
    set(roundsync_core_needs m)
endif()

set(roundsync_client_needs "")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    if(TARGET enet)
        # The game builds its own ENet, whose target does not say where its headers are.
        set(roundsync_client_needs enet m -pthread)
        set(roundsync_enet_include "$<TARGET_PROPERTY:enet,SOURCE_DIR>/include")
    else()
        find_path(ENET_INCLUDE_DIR enet/enet.h)
        find_library(ENET_LIBRARY enet)
        if(ENET_INCLUDE_DIR AND ENET_LIBRARY)
            set(roundsync_client_needs "${ENET_LIBRARY}" m -pthread)
            set(roundsync_enet_include "${ENET_INCLUDE_DIR}")
        endif()
    endif()
endif()
