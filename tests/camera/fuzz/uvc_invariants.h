#pragma once

#include "camera/usb/uvc_descriptors.h"

// Each feeds arbitrary bytes to a parser, and returns whether what came out keeps the parser's promises.

namespace gnomon {

bool DescriptorsKeepInvariants(uvc::Bytes bytes);

/// The first byte is the frame size, and each payload follows a byte with its length.
bool PayloadsKeepInvariants(uvc::Bytes bytes);

}  // namespace gnomon
