! The same calls through each of the three bindings.
program bindings
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(USE_MPIF_H)
  include 'mpif.h'
#endif
  integer :: error, rank, other, length, step
  integer :: sent(1), received(1), packed(4)
  integer(kind=MPI_ADDRESS_KIND) :: room, position
  character(len=MPI_MAX_OBJECT_NAME) :: name
  double precision :: start

  call MPI_Init(error)
  start = MPI_Wtime()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do step = 1, 3
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do

  ! Thirteen arguments.
  other = 1 - rank
  sent = 40 + rank
  call MPI_Sendrecv(sent, 1, MPI_INTEGER, other, 7, received, 1, MPI_INTEGER, other, 7, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, received, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)

  ! Strings, whose lengths follow in a register and on the stack.
  call MPI_Comm_set_name(MPI_COMM_WORLD, 'everyone', error)
  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, error)
  room = 16
  position = 0
  call MPI_Pack_external('external32', sent, 1, MPI_INTEGER, packed, room, position, error)

  if (rank == 0) print '(i0, 1x, a, 1x, i0, 1x, l1)', received(1), trim(name), position, MPI_Wtime() >= start
  call MPI_Finalize(error)
end program
