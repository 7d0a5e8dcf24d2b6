! An array statement whose arguments overlap, against the standard, keeps the plain build's result.
! RUN: %verdicts
! RUN: %compare
subroutine shift(n, a, b)
  integer :: n
  real(8) :: a(n, n), b(n, n)
  ! The host compiler needs no temporary here, so it sees what it has just written to `b`.
  ! CHECK: :[[@LINE+1]]: parallelized
  a(1:n - 1, 1:n - 1) = 0.4d0*b(1:n - 1, 1:n - 1) + 0.5d0*a(2:n, 2:n)
end subroutine

subroutine rotate(n, a, b)
  integer :: n
  real(8) :: a(n), b(n)
  ! CHECK: :[[@LINE+1]]: parallelized
  a = cshift(a, 1) + 0.5d0*b
end subroutine

subroutine rows(n, a, b)
  integer :: n, j
  real(8) :: a(n, n), b(n, n)
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, n
    a(1:n - 1, j) = 0.5d0*a(2:n, j) + 0.25d0*b(1:n - 1, j)
  end do
end subroutine

subroutine mirror(n, a, b)
  integer :: n, j
  real(8) :: a(n, n), b(n, n)
  do j = 1, n
    a(:, j) = 0.5d0*b(n:1:-1, j)
  end do
end subroutine

subroutine blend(n, a, b)
  integer :: n
  real(8) :: a(n), b(n)
  a = a + b/2
end subroutine

subroutine masked(n, a, b, c)
  integer :: n
  real(8) :: a(n), b(n), c(n)
  where (c > 3)
    a = 2*c
    c = b + 1
  end where
end subroutine

subroutine mark(n, a, b, c)
  integer :: n
  real(8) :: a(n), b(n), c(n)
  where (c > 3)
    a = c
    b = -c
  end where
end subroutine

! The lines of a WHERE only write the two arguments.
subroutine marks(gap)
  integer :: gap, j
  real(8) :: m(20, 30), c(8)
  m = 0
  c = 5
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, 30
    call mark(8, m(2, j), m(2 + gap, j), c)
  end do
  print '(20f4.0)', m
end subroutine

real(8) function own(k, gap)
  integer :: k, gap, i
  real(8) :: w(0:900), c(400)
  w = [(mod(i*37 + k, 101), i = 0, 900)]
  c = 5
  call masked(400, w(1 + gap), w(1), c)
  call shift(20, w(1), w(1 + gap))
  own = w(50) + w(300) + c(7)
end function

real(8) function large(k, gap)
  integer :: k, gap, i
  real(8) :: w(0:9000)
  do i = 0, 9000
    w(i) = mod(i*37 + k, 101)
  end do
  call masked(400, w(1 + gap), w(1), w(2000))
  large = w(2007)
end function

! The arguments are parts of a callee's local array, on the stack or static.
subroutine locals(gap)
  integer :: gap, k
  real(8) :: found(30), own, large
  ! CHECK: :[[@LINE+1]]: parallelized
  do k = 1, 30
    found(k) = own(k, gap)
  end do
  print '(5es24.16)', found
  ! CHECK: :[[@LINE+1]]: parallelized
  do k = 1, 30
    found(k) = large(k, gap)
  end do
  print '(5es24.16)', found
end subroutine

program main
  integer, parameter :: n = 40, gaps(4) = [n*n, 0, 1, -1]
  real(8) :: pool(0:2*n*n), m(n, 3)
  integer :: k
  ! CHECK: :[[@LINE+1]]: sequential: {{.*}} an array statement whose arguments may overlap
  do k = 1, 4
    pool = [(mod(i*37, 101), i = 0, 2*n*n)]
    call shift(n, pool(1), pool(1 + gaps(k)))
    call rotate(n*n, pool(1), pool(1 + gaps(k)))
    call rows(n, pool(1), pool(1 + gaps(k)))
    call mirror(n, pool(1), pool(1 + gaps(k)))
    print '(5es24.16)', pool
  end do
  ! Two columns are the same or apart.
  ! CHECK: :[[@LINE+1]]: parallelized
  do k = 1, n
    m = k
    call blend(n, m(:, 1 + mod(k, 2)), m(:, 1 + mod(k*k, 3)))
    call rotate(n, m(:, 1), m(:, 2))
    pool(k) = sum(m)
  end do
  print '(5es24.16)', pool(:n)
  call marks(8)
  call marks(1)
  call marks(-1)
  call locals(400)
  call locals(-1)
end program
