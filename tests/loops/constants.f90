! A value that the program's text gives a variable is a guess, and is tested. It must not turn a
! branch that never runs into one that does not compile.
! RUN: %compare
program constants
  integer :: a(200), shift
  real :: x(100)
  character(20) :: text = '&group shift=1 /'
  data shift /0/
  namelist /group/ shift
  a = 1
  x = 1
  read (text, nml=group)
  do i = 1, 100
    a(i + shift) = a(i) + 1
  end do
  call divide(x, 0)
  print *, a, x
end

subroutine divide(x, n)
  real :: x(100)
  do i = 1, 100
    if (x(i) < 0) x(i) = mod(i, n) + 100/n + log(real(n))
    x(i) = x(i) + i
  end do
end
