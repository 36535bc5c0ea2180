#include "base/stop_signal.h"

#include <semaphore.h>

#include <csignal>
#include <thread>

namespace gnomon {
namespace {

sem_t signal_arrived;

std::stop_token WatchSignals() {
  std::stop_source stop;
  sem_init(&signal_arrived, 0, 0);
  struct sigaction action {};
  action.sa_handler = [](int) { sem_post(&signal_arrived); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A handler may do next to nothing, so a thread runs the stop's callbacks.
  std::thread([stop]() mutable {
    while (sem_wait(&signal_arrived) != 0) {
    }
    stop.request_stop();
  }).detach();
  return stop.get_token();
}

}  // namespace

std::stop_token StopSignal() {
  static const std::stop_token token = WatchSignals();
  return token;
}

}  // namespace gnomon
