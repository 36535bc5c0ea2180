gnomon_library(gnomon_uvc_invariants SOURCES uvc_invariants.cpp PUBLIC gnomon_uvc)

# libFuzzer comes with Clang (packages clang and libclang-rt-dev), so these are built on request only.
function(gnomon_fuzzer name invariants)
  add_custom_target(${name}
    COMMAND clang++ -std=c++20 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -D_GLIBCXX_ASSERTIONS -DGNOMON_FUZZED_INVARIANTS=${invariants} -I. -o ${PROJECT_BINARY_DIR}/tests/${name}
            tests/camera/fuzz/fuzzer.cpp tests/camera/fuzz/uvc_invariants.cpp
            camera/usb/uvc_descriptors.cpp camera/usb/uvc_payloads.cpp
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

gnomon_fuzzer(fuzz_uvc_descriptors DescriptorsKeepInvariants)
gnomon_fuzzer(fuzz_uvc_payloads PayloadsKeepInvariants)
