! An array statement is a loop.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
program array_statements
  implicit none
  integer, parameter :: n = 40
  integer :: a(n), b(n), m(n, 0:n), order(n), i, j, k
  real(8) :: x(n), y(n, n), z(n, n)
  ! CHECK: :[[@LINE+1]]: parallel
  a = [(mod(i*i, 17) + 1, i = 1, n)]
  order = [(mod(7*i, n) + 1, i = 1, n)]
  ! CHECK: :[[@LINE+1]]: parallel
  b = a(order)
  ! CHECK: :[[@LINE+1]]: parallel
  a = a + b(n:1:-1)
  ! CHECK: :[[@LINE+1]]: parallel
  a = a/a(1) + a
  a(2:) = a(:n - 1)
  a = a(order)
  a(a(1):n:3) = 0
  b(order) = a
  ! CHECK: :[[@LINE+1]]: parallel
  m = spread(a, 2, n + 1)
  j = 3
  k = 4
  ! CHECK: :[[@LINE+1]]: parallel
  m(:, j) = m(:, k) + b
  m(j, 1:) = m(:, k)
  m(:, 1:) = transpose(m(:, 1:))
  print *, a, b, m
  ! CHECK: :[[@LINE+1]]: parallel
  x = twice(real(a, 8))
  ! CHECK: :[[@LINE+1]]: parallel
  y = m(:, 1:)
  ! CHECK: :[[@LINE+1]]: parallel
  z = cshift(y, 1, 2) - cshift(y, -1) + cshift(y, k + 90) + eoshift(y, -2, 0.5d0, dim=2)
  ! CHECK: :[[@LINE+1]]: parallel
  y = transpose(z)
  x = cshift(x, 1)
  print *, x, y

  ! CHECK: :[[@LINE+1]]: parallel
  where (a > 5)
    a = a - 5
    b = a
  elsewhere (b > 2)
    b = -b
  elsewhere
    a = 1
  end where
  where (a > 2) a = a + sum(a)
  where (b > 0)
    b = b + 1
    a = sum(b)
  end where
  where (a(2:) > 3) a(:n - 1) = 2
  print *, a, b

  ! CHECK: :[[@LINE+1]]: parallel
  forall (i = 1:n, j = 1:n, i /= j) y(i, j) = y(i, j) + i - 2*j
  forall (i = 1:n, j = 1:n) z(i, j) = z(j, i)
  forall (i = 2:n) a(i) = a(i - 1)
  ! CHECK: :[[@LINE+1]]: parallel
  forall (i = 1:n)
    a(i) = a(i) + i
    m(:, i) = a(i)
  end forall
  ! CHECK: :[[@LINE+1]]: parallel
  do concurrent (i = 1:n, j = 1:n:2)
    if (i == j) cycle
    z(i, j) = z(i, j) + a(i)
  end do
  if (k > 9) a = 0
  print *, a, m, y, z, j
  call resized(a, k)
  print *, a
contains
  elemental real(8) function twice(v)
    real(8), intent(in) :: v
    twice = 2*v
  end function
  subroutine resized(c, length)
    integer :: length, c(length)
    length = length + 9
    ! CHECK: :[[@LINE+1]]: parallel
    c = size(c)
  end subroutine
end program
