! Loops with almost no work: the time of a run is that of going from one to the next.
program handover
  implicit none
  integer, parameter :: n = 512, loops = 400000
  real(8) :: x(n)
  integer :: i, step
  x = 1
  do step = 1, loops
    !$omp parallel do
    do i = 1, n
      x(i) = x(i)*0.5d0 + step
    end do
    if (x(1) < 0) exit
  end do
  print *, x(1), x(n)
end program
