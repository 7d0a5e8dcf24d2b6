! Calls of BLAS and LAPACK have known effects, although their source is not in the program.
! RUN: %verdicts
! RUN: %compare -llapack -lblas
program blas
  integer, parameter :: n = 24, m = 200
  double precision, parameter :: zero = 0d0
  double precision :: a(n, n), b(n, m), w(n), c(n, n), norm(m), ddot
  integer :: pivots(n)
  do j = 1, n
    do i = 1, n
      a(i, j) = merge(4*n, mod(i*j, 5), i == j)
    end do
  end do
  b = 1
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'w' is private
  do j = 1, m
    b(mod(j, n) + 1, j) = j
    call dgemv('No transpose', n, n, 1d0, a, n, b(1, j), 1, zero, w, 1)
    call daxpy(n, 0.5d0, w, 1, b(1, j), 1)
    norm(j) = ddot(n, w, 1, w, 1)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, m
    call dcopy(n*n, a, 1, c, 1)
    call dgesv(n, 1, c, n, pivots, b(1, j), n, info)
  end do
  ! With beta = 1 the product adds to what the iteration before left.
  ! CHECK: :[[@LINE+1]]: sequential: 'w'
  do j = 1, m
    call dgemv('N', n, n, 1d0, a, n, b(1, j), 1, 1d0, w, 1)
    norm(j) = norm(j) + w(1)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'b'
  do j = 2, m
    call daxpy(n, 0.5d0, b(1, j - 1), 1, b(1, j), 1)
  end do
  print '(2es16.8)', sum(b), sum(norm)
end
