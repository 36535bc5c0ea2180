#pragma once

namespace gnomon {

void RunDevices(bool json);

}  // namespace gnomon
