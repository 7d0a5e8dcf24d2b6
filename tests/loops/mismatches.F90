! Where the program is wrong, it does what its plain build does: stops at a check, or takes the
! count of an assignment from the side whose shape is constant.
! RUN: %compare -fcheck=bounds -DFAULT=1
! RUN: %compare -fcheck=bounds -DFAULT=2
! RUN: %compare -fcheck=bounds -DFAULT=3
! RUN: %compare -DFAULT=1
program mismatches
  real :: a(200), b(100)
  n = 100
  if (FAULT == 1) n = 90 + command_argument_count()
  a = 0
  b = [(i, i = 1, 100)]
  a(1:n) = sqrt(b)
  print *, a(90:101)
  if (FAULT == 1) print *, maxval(a(1:n) + b)
  n = 100 + command_argument_count()
  call fill(a, merge(101, 100, FAULT == 2))
  a(n:n + 9) = b(1:merge(n - 80, n - 90, FAULT == 3))
  print *, a(99:110)
end
subroutine fill(x, last)
  real :: x(100)
  do i = 1, last
    x(i) = i
  end do
end
