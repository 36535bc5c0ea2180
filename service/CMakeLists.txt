add_subdirectory(client)
add_subdirectory(demo)
add_subdirectory(server)
add_subdirectory(cli)
