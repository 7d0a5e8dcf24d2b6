! A pipeline cuts the loops of its callees.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized
program calls
  real(8) :: u(3, 0:40, 0:40, 0:20), w(3, 40, 40)
  common /grid/ u, w, nx, ny
  integer :: sizes(5) = [0, 1, 3, 17, 39]
  do n = 1, size(sizes)
    nx = sizes(size(sizes) + 1 - n)
    ny = sizes(n)
    call fill(u, size(u))
    ! CHECK: :[[@LINE+2]]: pipelined
    ! CHECK-NEXT: tiles of (k, j, i) at
    do k = 1, 19
      call weigh(k)
      call solve(u, w, nx, ny, k)
    end do
    call show(u, size(u))
    ! A callee that keeps a sum from one loop to the next stays whole.
    ! CHECK: :[[@LINE+1]]: sequential
    do k = 1, 19
      call normalize(k)
    end do
    call show(u, size(u))
    ! Each call of one procedure has a shift of its own.
    ! CHECK: :[[@LINE+3]]: pipelined
    ! CHECK-NEXT: tiles of (k, 2*k + j - 1, 2*k + i - 1) at
    ! CHECK-NEXT: tiles of (k, 2*k + j, 2*k + i) at
    do k = 1, 19
      call smooth(u(1, 0, 0, 0), u(1, 0, 0, 10), nx, ny)
      call smooth(u(1, 0, 0, 10), u(1, 0, 0, 0), nx, ny)
    end do
    call show(u, size(u))
  end do
end

subroutine weigh(k)
  real(8) :: u(3, 0:40, 0:40, 0:20), w(3, 40, 40), scale
  common /grid/ u, w, nx, ny
  if (nx == 0) return
  scale = 1d0/(k + 3)
  do j = 1, ny
    do i = 1, nx
      w(:, i, j) = scale*u(:, i, j, k - 1)
    end do
  end do
end

subroutine solve(v, c, nx, ny, k)
  real(8) :: v(3, 0:40, 0:40, 0:*), c(3, 40, *), t(3)
  do j = 1, ny
    do i = 1, nx
      do m = 1, 3
        t(m) = c(m, i, j)*(v(m, i - 1, j, k) + v(m, i, j - 1, k))
      end do
      do m = 1, 3
        v(m, i, j, k) = v(m, i, j, k)/2 + t(4 - m)
      end do
    end do
  end do
end

subroutine normalize(k)
  real(8) :: u(3, 0:40, 0:40, 0:20), w(3, 40, 40), top
  common /grid/ u, w, nx, ny
  top = 1
  do j = 1, ny
    top = top + abs(u(1, 1, j, k - 1))
  end do
  do j = 1, ny
    u(1, 1, j, k) = u(1, 1, j, k)/top
  end do
end

subroutine smooth(from, to, nx, ny)
  real(8) :: from(0:40, 0:*), to(0:40, 0:*)
  do j = 1, ny
    do i = 1, nx
      to(i, j) = (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))/4
    end do
  end do
end

include "Inputs/arrays.f90"
