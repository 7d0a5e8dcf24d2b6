! Time steps of two loops that each take some microseconds, with a sum between them.
program short
  implicit none
  integer, parameter :: n = 9000
  real(8) :: x(n), v(n), mean
  integer :: i, step
  x = [(mod(i, 11)/10d0, i = 1, n)]
  v = 0
  do step = 1, 40000
    mean = 0
    !$omp parallel do reduction(+:mean)
    do i = 1, n
      v(i) = v(i) - 1d-3*x(i)/sqrt(1 + x(i)**2)
      mean = mean + v(i)/n
    end do
    !$omp parallel do
    do i = 1, n
      x(i) = x(i) + 1d-3*(v(i) - mean)/sqrt(1 + v(i)**2)/(1 + 1d-3/(1 + x(i)**2))
    end do
  end do
  print '(f12.6)', sum(x**2)
end program
