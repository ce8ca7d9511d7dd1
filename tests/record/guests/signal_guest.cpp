// Appends its process id to the file in its first argument, then the number of each signal that it gets.
// It exits 7 on SIGRTMAX. With a second argument it first leaves its process group.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <initializer_list>

int main(int argc, char** argv) {
  if (argc > 2) ::setpgid(0, 0);
  sigset_t counted;
  sigemptyset(&counted);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGRTMIN, SIGRTMAX}) {
    sigaddset(&counted, signal);
  }
  ::sigprocmask(SIG_BLOCK, &counted, nullptr);
  const int log = ::open(argv[1], O_WRONLY | O_CREAT | O_APPEND, 0600);
  ::dprintf(log, "%d\n", ::getpid());
  while (true) {
    const int signal = ::sigwaitinfo(&counted, nullptr);
    if (signal == SIGRTMAX) return 7;
    if (signal > 0) ::dprintf(log, "%d\n", signal);
  }
}
