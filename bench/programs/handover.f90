! Time steps of two loops with next to no work, each of which needs all that the other has written.
! Build it with --min-work=0. It reads the number of steps, and
! prints the nanoseconds from one loop to the next.
program handover
  implicit none
  integer, parameter :: n = 16
  real(8) :: a(n), b(n)
  integer :: i, step, steps
  integer(8) :: start, finish, rate
  read *, steps
  a = 1
  call system_clock(start, rate)
  do step = 1, steps
    !$omp parallel do
    do i = 1, n
      b(i) = a(n + 1 - i)/2 + i
    end do
    !$omp parallel do
    do i = 1, n
      a(i) = b(i)/2 + b(n + 1 - i)/4
    end do
  end do
  call system_clock(finish)
  print '(f12.6)', sum(a)
  print '(f8.1, a)', 1d9*(finish - start)/rate/steps/2, ' nanoseconds'
end program
