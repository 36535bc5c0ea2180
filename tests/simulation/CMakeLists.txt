gnomon_test(demo_test
  SOURCES demo_source_test.cpp light_transport_test.cpp
  PRIVATE gnomon_demo opencv_imgproc)
