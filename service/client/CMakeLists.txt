gnomon_library(gnomon_client
  SOURCES connection.cpp subscriber.cpp tls.cpp
  PUBLIC gnomon_proto
  PRIVATE gnomon_proto_grpc gRPC::grpc)
set_target_properties(gnomon_client PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(gnomon_client PUBLIC cxx_std_20)
target_include_directories(gnomon_client PUBLIC $<INSTALL_INTERFACE:include/gnomon>)
