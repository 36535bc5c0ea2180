gnomon_library(gnomon_evaluation SOURCES days.cpp random_scenes.cpp PUBLIC gnomon_demo gnomon_simulation)

gnomon_program(gnomon-evaluate SOURCES main.cpp PRIVATE CLI11::CLI11 fmt::fmt gnomon_evaluation)
target_compile_options(gnomon-evaluate PRIVATE -O0)  # CLI11 is slow to optimise.

gnomon_test(evaluation_test SOURCES evaluation_test.cpp simulation_test.cpp PRIVATE gnomon_evaluation)
set_target_properties(gnomon_evaluation evaluation_test PROPERTIES UNITY_BUILD ON)
