! The loops of an OpenMP program are distributed, in and under constructs of each kind.
! RUN: %verdicts -fopenmp
! RUN: %compare -fopenmp
program openmp
  !$ use omp_lib
  implicit none
  integer, parameter :: n = 20011
  integer :: a(n), b(n), i, step, seed, mine, total, tickets, last, threads
  threads = 0
  !$ threads = omp_get_max_threads()
  print *, threads > 0
  total = 5
  tickets = 0
  seed = 3
  !$omp parallel private(mine, step) &
  !$omp   firstprivate(seed)
  mine = 0
  call fill(a, n, seed)
  do step = 1, 3
    !$omp do schedule(dynamic, 7)
    ! CHECK: openmp.f90:[[@LINE+1]]: distributed
    do i = 1, n
      b(i) = a(n + 1 - i) + step
      mine = mine + mod(b(i), 3)
    end do
    !$omp sections
    a(1:n/2) = b(1:n/2)
    !$omp section
    a(n/2 + 1:) = b(n/2 + 1:)*2
    !$omp end sections
    !$omp single
    total = total + a(step)
    !$omp end single
  end do
  !$omp critical
  total = total + mine
  !$omp end critical
  !$omp end parallel

  !$omp parallel do lastprivate(last) reduction(+:total)
  ! CHECK: openmp.f90:[[@LINE+1]]: distributed
  do i = 1, n
    last = a(i)
    total = total + mod(last, 5)
    !$omp atomic
    tickets = tickets + 1
  end do
  print *, total, tickets, last, seed
end program

subroutine fill(a, n, seed)
  integer :: n, a(n), seed
  !$omp do
  ! CHECK: openmp.f90:[[@LINE+1]]: distributed
  do i = 1, n
    a(i) = mod(i*seed, 1009)
  end do
end subroutine
