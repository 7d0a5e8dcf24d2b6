! Generates a mesh that fits a boundary, by line relaxation of the elliptic grid equations.
! Reads n, the most sweeps and a tolerance.
module relaxation
  implicit none
  integer, parameter :: wp = kind(1d0)
  real(wp), parameter :: omega = 0.98_wp
contains
  subroutine residuals(x, y, cx, cy, off, diag)
    real(wp), intent(in) :: x(:, :), y(:, :)
    real(wp), intent(inout) :: cx(:, :), cy(:, :), off(:, :), diag(:, :)
    real(wp) :: xi, yi, xj, yj, a, b, c
    integer :: i, j
    !$omp parallel do private(xi, yi, xj, yj, a, b, c)
    do j = 2, size(x, 2) - 1
      do i = 2, size(x, 1) - 1
        xi = x(i + 1, j) - x(i - 1, j)
        yi = y(i + 1, j) - y(i - 1, j)
        xj = x(i, j + 1) - x(i, j - 1)
        yj = y(i, j + 1) - y(i, j - 1)
        a = (xj**2 + yj**2)/4
        b = (xi**2 + yi**2)/4
        c = (xi*xj + yi*yj)/8
        off(i, j) = -b
        diag(i, j) = 2*b + a*(2/omega)
        cx(i, j) = a*(x(i + 1, j) - 2*x(i, j) + x(i - 1, j)) + b*(x(i, j + 1) - 2*x(i, j) + x(i, j - 1)) &
          - c*(x(i + 1, j + 1) - x(i + 1, j - 1) - x(i - 1, j + 1) + x(i - 1, j - 1))
        cy(i, j) = a*(y(i + 1, j) - 2*y(i, j) + y(i - 1, j)) + b*(y(i, j + 1) - 2*y(i, j) + y(i, j - 1)) &
          - c*(y(i + 1, j + 1) - y(i + 1, j - 1) - y(i - 1, j + 1) + y(i - 1, j - 1))
      end do
    end do
  end subroutine

  ! Solves one tridiagonal system for each i, and leaves the reciprocal pivots in diag.
  subroutine solve(n, off, diag, cx, cy)
    integer, intent(in) :: n
    real(wp), intent(in) :: off(n, n)
    real(wp), intent(inout) :: diag(n, n), cx(n, n), cy(n, n)
    real(wp) :: r
    integer :: i, j
    diag(2:n - 1, 2) = 1/diag(2:n - 1, 2)
    !$omp parallel private(r)
    do j = 3, n - 1
      !$omp do schedule(static)
      do i = 2, n - 1
        r = off(i, j)*diag(i, j - 1)
        diag(i, j) = 1/(diag(i, j) - off(i, j - 1)*r)
        cx(i, j) = cx(i, j) - cx(i, j - 1)*r
        cy(i, j) = cy(i, j) - cy(i, j - 1)*r
      end do
      !$omp end do nowait
    end do
    !$omp end parallel
    cx(2:n - 1, n - 1) = cx(2:n - 1, n - 1)*diag(2:n - 1, n - 1)
    cy(2:n - 1, n - 1) = cy(2:n - 1, n - 1)*diag(2:n - 1, n - 1)
    !$omp parallel
    do j = n - 2, 2, -1
      !$omp do schedule(static)
      do i = 2, n - 1
        cx(i, j) = (cx(i, j) - off(i, j)*cx(i, j + 1))*diag(i, j)
        cy(i, j) = (cy(i, j) - off(i, j)*cy(i, j + 1))*diag(i, j)
      end do
      !$omp end do nowait
    end do
    !$omp end parallel
  end subroutine
end module

program mesh
  use relaxation
  implicit none
  real(wp), allocatable, dimension(:, :) :: x, y, cx, cy, off, diag
  real(wp) :: tolerance, bigx, bigy, s, t, start, finish, solving
  integer :: n, most, sweep, i, j

  read *, n, most, tolerance
  allocate (x(n, n), y(n, n), cx(n, n), cy(n, n), off(n, n), diag(n, n))
  !$omp parallel do private(s, t)
  do j = 1, n
    do i = 1, n
      s = real(i - 1, wp)/(n - 1)
      t = real(j - 1, wp)/(n - 1)
      x(i, j) = s + 0.2_wp*s*(1 - s)*t
      y(i, j) = t*t*(1 + 0.5_wp*s*(1 - s)) + 0.3_wp*t
    end do
  end do

  solving = 0
  sweep = 0
  do while (sweep < most)
    sweep = sweep + 1
    call residuals(x, y, cx, cy, off, diag)
    !$omp parallel workshare
    bigx = maxval(abs(cx(2:n - 1, 2:n - 1)))
    bigy = maxval(abs(cy(2:n - 1, 2:n - 1)))
    !$omp end parallel workshare
    call cpu_time(start)
    call solve(n, off, diag, cx, cy)
    call cpu_time(finish)
    solving = solving + (finish - start)
    !$omp parallel workshare
    x(2:n - 1, 2:n - 1) = x(2:n - 1, 2:n - 1) + cx(2:n - 1, 2:n - 1)
    y(2:n - 1, 2:n - 1) = y(2:n - 1, 2:n - 1) + cy(2:n - 1, 2:n - 1)
    !$omp end parallel workshare
    if (mod(sweep, 10) == 1) print '(i6, 2es16.7)', sweep, bigx, bigy
    if (max(bigx, bigy) < tolerance) exit
  end do
  print '(i6, 2es16.7)', sweep, x(n/3, n/2), y(n/3, n/2)
  print '(a, f9.3)', 'seconds', solving
  deallocate (x, y, cx, cy, off, diag)
end program
