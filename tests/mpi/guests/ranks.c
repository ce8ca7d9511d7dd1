// An MPI program for the tests to record. Its argument says what it does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void barriers(void) {
  for (int count = 0; count < 5; ++count) MPI_Barrier(MPI_COMM_WORLD);
}

// The last rank is late. The first prints the seconds that each spent in the barrier.
static void late(void) {
  double waits[4] = {0};
  MPI_Allreduce(MPI_IN_PLACE, waits, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 3) sleep(1);
  const double start = now();
  MPI_Barrier(MPI_COMM_WORLD);
  waits[rank] = now() - start;
  MPI_Allreduce(MPI_IN_PLACE, waits, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("[%f, %f, %f, %f]\n", waits[0], waits[1], waits[2], waits[3]);
}

// Far more calls than a ring holds, with work between some. Prints the seconds of that work, and of all.
static void flood(void) {
  const double start = now();
  double worked = 0;
  int flag = 0;
  for (int count = 0; count < 1000000; ++count) {
    MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Comm_size(MPI_COMM_WORLD, &flag);
    if (count % 100 != 0) continue;
    const double from = now();
    double until = from;
    while (until < from + 20e-6) until = now();
    worked += until - from;
  }
  printf("[%f, %f]\n", worked, now() - start);
}

// Is killed in a call that began amid a flood of others.
static void hang(void) {
  int value = 0;
  alarm(1);
  for (int count = 0; count < 1000; ++count)
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void* query(void* unused) {
  int size = 0;
  for (int count = 0; count < 10000; ++count) MPI_Comm_size(MPI_COMM_WORLD, &size);
  return unused;
}

static void threads(void) {
  pthread_t started[4];
  for (int index = 0; index < 4; ++index) pthread_create(&started[index], NULL, query, NULL);
  for (int index = 0; index < 4; ++index) pthread_join(started[index], NULL);
}

static jmp_buf recovery;

static void leave(MPI_Comm* comm, int* code, ...) {
  int size = 0;
  MPI_Comm_size(*comm, &size);
  longjmp(recovery, *code);
}

static void jump(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(leave, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  if (setjmp(recovery) == 0) MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
  barriers();
}

// Calls with many arguments, with 64-bit ones and with none that a wrapper could count, and MPI-IO.
static void variety(void) {
  const MPI_Offset far = ((MPI_Offset)1 << 32) + 8;
  int received = 0;
  const int sent = 42;
  MPI_Sendrecv(&sent, 1, MPI_INT, rank, 5, &received, 1, MPI_INT, rank, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Pcontrol(1, "phase", 2.5);
  MPI_File file;
  MPI_Offset position = 0;
  MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write(file, &sent, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_seek(file, far, MPI_SEEK_SET);
  MPI_File_get_position(file, &position);
  MPI_File_close(&file);
  const int has_mpi_4 = dlsym(RTLD_DEFAULT, "MPI_Session_init") != NULL;
  printf("%d %d %d %d\n", received, position == far, has_mpi_4 == (MPI_VERSION >= 4), MPI_Wtick() < 0.1);
}

// Starts MPI without MPI_Init.
static int session(void) {
#if MPI_VERSION >= 4
  MPI_Session started;
  MPI_Group world;
  MPI_Comm comm;
  int value = 0;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &started);
  MPI_Group_from_session_pset(started, "mpi://WORLD", &world);
  MPI_Comm_create_from_group(world, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Bcast_c(&value, 1, MPI_INT, 0, comm);
  MPI_Comm_free(&comm);
  MPI_Group_free(&world);
  return MPI_Session_finalize(&started);
#else
  return 77;
#endif
}

static void give_up(void) {
  MPI_Abort(MPI_COMM_WORLD, 3);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } modes[] = {{"barriers", barriers}, {"late", late}, {"flood", flood},     {"hang", hang},
               {"threads", threads},   {"jump", jump}, {"variety", variety}, {"abort", give_up}};
  if (strcmp(argv[1], "session") == 0) return session();
  int provided = 0;
  if (strcmp(argv[1], "threads") == 0) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  } else {
    MPI_Init(&argc, &argv);
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (size_t index = 0; index < sizeof(modes) / sizeof(modes[0]); ++index) {
    if (strcmp(argv[1], modes[index].name) == 0) modes[index].run();
  }
  return MPI_Finalize();
}
