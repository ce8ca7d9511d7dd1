#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>

namespace wattline::probe {

/// Guards the probe's system calls: errno is kept, the thread is not cancelled in them, and no signal handler
/// enters the probe while it is half set up.
class Undisturbed {
 public:
  Undisturbed() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &mask_);
    ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed() {
    ::pthread_setcancelstate(cancel_state_, nullptr);
    ::pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int cancel_state_ = PTHREAD_CANCEL_ENABLE;
  sigset_t mask_{};
};

}  // namespace wattline::probe
