#pragma once

namespace CLI {
class App;
}

namespace gnomon {

/// Adds `devices`, `record` and `calibrate`.
void AddCameraCommands(CLI::App& app);

}  // namespace gnomon
