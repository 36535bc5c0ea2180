// Prints the light twice a second: subscriber [HOST:PORT]

#include "service/client/subscriber.h"

#include <iostream>

int main(int argc, char** argv) try {
  const gnomon::Connection daemon({.address = argc > 1 ? argv[1] : gnomon::kDefaultAddress});
  gnomon::EstimateSubscriber light(daemon, {.max_rate_hz = 2, .smoothing = std::chrono::seconds(1)});
  while (light.state() != gnomon::StreamState::kEnded) {
    const auto estimate = light.Next(std::chrono::seconds(2));
    if (!estimate) {
      std::cerr << "no news: " << light.problem() << '\n';
    } else if (estimate->has_relative()) {  // What is unknown is absent.
      const gnomon::v1::Rgb& sun = estimate->relative().sun();
      std::cout << "azimuth " << estimate->sun().azimuth() << ", elevation " << estimate->sun().elevation()
                << ", sun " << sun.r() << ' ' << sun.g() << ' ' << sun.b() << std::endl;
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
