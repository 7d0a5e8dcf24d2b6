! Ranks divide the register tiles of a product, at sizes that leave some of them nothing.
! RUN: %verdicts
! RUN: %compare
program tiles
  implicit none
  integer :: n
  do n = 0, 135, 27
    call try(n + min(n, 1), max(n - 26, 0) + 2, n)
  end do
contains
  subroutine try(l, m, n)
    integer :: l, m, n, i, j
    real(8), allocatable :: a(:, :), b(:, :), c(:, :)
    allocate (a(l, m), b(m, n), c(l, n))
    a = reshape([((mod(i + 3*j, 7), i=1, l), j=1, m)], shape(a))
    b = reshape([((mod(i*j, 5), i=1, m), j=1, n)], shape(b))
    call product(a, b, c, l, m, n)
    print *, sum(c*reshape([(mod(i, 11), i=1, l*n)], shape(c)))
  end subroutine
end program

subroutine product(a, b, c, l, m, n)
  real(8) :: a(l, m), b(m, n), c(l, n)
  ! CHECK: tiles.f90:[[@LINE+3]]: distributed
  ! CHECK: register
  ! CHECK: ranks: 'a': every rank receives
  do j = 1, n
    do i = 1, l
      c(i, j) = 0
      do k = 1, m
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
end subroutine
