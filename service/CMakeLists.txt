add_subdirectory(client)
add_subdirectory(pipeline)
add_subdirectory(server)
add_subdirectory(cli)
