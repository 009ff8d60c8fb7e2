// An MPI job that is killed with messages still in its queues.
#include <mpi.h>
#include <signal.h>

int main(void) {
  static char zeros[4100];
  int rank = 0;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int tag = 0; rank == 0 && tag < 9; ++tag) {
    MPI_Send(zeros, sizeof zeros, MPI_BYTE, 1, tag, MPI_COMM_WORLD);
  }
  if (rank == 0) raise(SIGKILL);
  for (;;) MPI_Barrier(MPI_COMM_WORLD);
}
