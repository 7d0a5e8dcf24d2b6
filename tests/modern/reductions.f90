! The array intrinsics give what gfortran's do, also for no elements, infinities and NaNs.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
program reductions
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 50
  integer :: a(n), m(n, n), i, k, total
  real(8) :: x(n), s, small(3, 3), turned(3, n)
  complex(8) :: c(n), w
  logical :: found
  a = [(mod(i*i, 17) - 5, i = 1, n)]
  m = spread(a, 1, n)*spread(a + 1, 2, n)
  x = a
  ! CHECK: :[[@LINE+1]]: parallel
  total = sum(m)
  ! CHECK: :[[@LINE+1]]: parallel
  k = count(a > 2) + 1
  ! CHECK: :[[@LINE+1]]: parallel
  s = sqrt(dot_product(x, x))
  print *, total, k, s
  ! CHECK: :[[@LINE+1]]: parallel
  total = maxval(a, mask=a < 3)
  k = minval(m(:, 3:2))
  ! CHECK: :[[@LINE+1]]: parallel
  found = any(m == 132)
  print *, total, k, found
  ! CHECK: :[[@LINE+1]]: parallel
  found = all(x > -6)
  c = cmplx(x, 1, 8)
  w = dot_product(c, c(n:1:-1))
  ! CHECK: :[[@LINE+1]]: parallel
  a = sum(m, dim=2) - maxval(m, 1)
  print *, found, w, a, product(x(:4))

  do k = 1, 5
    if (k == 2) x(1) = ieee_value(s, ieee_quiet_nan)
    if (k == 3) x(2:) = ieee_value(s, ieee_negative_inf)
    if (k == 4) x = x(1)
    ! CHECK: :[[@LINE+1]]: parallel
    s = maxval(x(:merge(0, n, k == 5)))
    print *, s
    s = minval(-x, x /= 0)
    print *, s
  end do

  small = m(:3, :3)
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, n
    turned(:, i) = m(:3, i)/2d0
    x(i) = sum(turned(:, i)**2) + maxval(abs(turned(:, i)))
  end do
  do i = 1, n
    turned(:, i) = matmul(small, x(i)*small(:, 1))
    turned(:, i) = matmul(small, turned(:, i))
    turned(:, i) = turned(:, i) + matmul(small(2, :), small)
  end do
  print *, x, turned
end program
