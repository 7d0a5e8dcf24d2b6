! A regrouped sum of negative zeros is a negative zero.
! RUN: %compare
program zeros
  double precision :: x(100), total
  x = -0d0
  total = -0d0
  do i = 1, 100
    total = total + x(i)
  end do
  print *, total
end
