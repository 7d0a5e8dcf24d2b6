! A 3-D stencil. It reads the side and the number of steps.
program heat
  implicit none
  real(8), allocatable :: a(:, :, :), b(:, :, :)
  integer :: n, steps, i, j, k, step
  read *, n, steps
  allocate (a(n, n, n), b(n, n, n))
  do k = 1, n
    do j = 1, n
      do i = 1, n
        a(i, j, k) = mod(i*7 + j*3 + k, 17)
        b(i, j, k) = 0
      end do
    end do
  end do
  do step = 1, steps/2
    call sweep(a, b, n)
    call sweep(b, a, n)
  end do
  print '(2es16.8)', sum(a), a(5, 5, n - 3)
end program

subroutine sweep(a, b, n)
  real(8) :: a(n, n, n), b(n, n, n)
  do k = 2, n - 1
    do j = 2, n - 1
      do i = 2, n - 1
        b(i, j, k) = (a(i - 1, j, k) + a(i + 1, j, k) + a(i, j - 1, k) + a(i, j + 1, k) + &
                      a(i, j, k - 1) + a(i, j, k + 1))/6
      end do
    end do
  end do
end subroutine
