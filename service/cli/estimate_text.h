#pragma once

#include <string>

#include "gnomon/v1/service.pb.h"

namespace gnomon {

/// Whether standard output is a terminal that may show colours.
bool OutputTakesColour();

/// One line for people: time, status, confidence, sun, sky and shadow. With `swatches`, each light also shows
/// as a patch of its colour.
std::string EstimateLine(const v1::Estimate& estimate, bool swatches);

/// Several lines for people, without a line end after the last.
std::string StatusText(const v1::DaemonStatus& status, bool swatches);

}  // namespace gnomon
