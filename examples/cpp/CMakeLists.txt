# A project of its own, against the installed package.
cmake_minimum_required(VERSION 3.25)
project(GnomonSubscriber LANGUAGES C CXX)

find_package(Gnomon REQUIRED)

add_executable(subscriber subscriber.cpp)
target_link_libraries(subscriber PRIVATE Gnomon::client)
