! MATMUL is a loop nest where its sums may be regrouped. These values are exact in any order.
! RUN: %verdicts
! RUN: %verdicts --check-prefix=STRICT --fp=strict
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
! RUN: %compare -O2 --fp=fast
program products
  implicit none
  integer, parameter :: l = 37, m = 300, n = 41
  real(8) :: a(l, m), b(m, n), c(l, n), s(n, n), x(m), y(n), stack(n, n, 3)
  real(8), allocatable :: d(:, :)
  real :: single(n, n)
  complex(8) :: z(n, n)
  integer :: k(n, n), i, j
  logical :: edge(n, n), path(n, n)
  a = reshape([(mod(i, 7) - 3, i = 1, l*m)], shape(a))
  b = reshape([(mod(i, 11) - 5, i = 1, m*n)], shape(b))
  ! STRICT-NOT: :[[@LINE+2]]: parallel
  ! CHECK: :[[@LINE+1]]: parallel
  c = matmul(a, b)
  ! CHECK: :[[@LINE+1]]: parallel
  s = matmul(transpose(b), b)
  y = b(3, :)
  ! CHECK: :[[@LINE+1]]: parallel
  x = matmul(b, y)
  ! CHECK: :[[@LINE+1]]: parallel
  y = matmul(x, b)
  print *, c, s, x, y
  ! CHECK-COUNT-2: :[[@LINE+1]]: parallel
  s = matmul(s, s)
  ! CHECK-COUNT-4: :[[@LINE+1]]: parallel
  c = 2*c - matmul(matmul(a + 1, b), s)
  d = matmul(a, b)
  ! CHECK: :[[@LINE+1]]: parallel
  d = matmul(a(l:1:-1, ::2), b(2::2, :))
  z = cmplx(b(:n, :), 1, 8)
  ! CHECK: :[[@LINE+1]]: parallel
  z = matmul(z, b(2:n + 1, :))
  ! CHECK: :[[@LINE+1]]: parallel
  do j = 1, 3
    stack(:, :, j) = matmul(b(j:j + n - 1, :), b(:n, :))
  end do
  print *, s, c, d, z, stack
  single = real(b(:n, :))
  ! CHECK-NOT: :[[@LINE+1]]: parallel
  single = matmul(single, single)
  k = int(b(:n, :))
  ! STRICT: :[[@LINE+2]]: parallel
  ! CHECK: :[[@LINE+1]]: parallel
  k = matmul(k, k)
  edge = mod(k, 9) == 1
  ! CHECK: :[[@LINE+1]]: parallel
  path = matmul(edge, edge)
  print *, single, k, path
end program
