gnomon_library(gnomon_client
  SOURCES connection.cpp subscriber.cpp tls.cpp
  PUBLIC gnomon_proto
  PRIVATE gnomon_proto_grpc)
set_target_properties(gnomon_client PROPERTIES POSITION_INDEPENDENT_CODE ON)
