! Parallel loops, pipelines and graphs inside macrotasks, and output that keeps its order.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -O0 -fcheck=bounds
module fields
  implicit none
contains
  subroutine relax(u)
    real(8), intent(inout) :: u(:, :)
    integer :: i, j
    do j = 2, size(u, 2)
      do i = 2, size(u, 1)
        u(i, j) = (u(i - 1, j) + u(i, j - 1) + u(i, j))/3
      end do
    end do
  end subroutine

  subroutine march(x)
    real(8), intent(inout) :: x(:)
    integer :: i
    do i = 2, size(x)
      x(i) = x(i)/2 + sqrt(abs(x(i - 1)))
    end do
  end subroutine

  subroutine advance(u, x, y, name)
    real(8), intent(inout) :: u(:, :), x(:), y(:)
    integer, intent(in) :: name
    u = u*1.5d0 + x(1)
    call relax(u)
    x(1) = u(size(u, 1), size(u, 2))
    y(1) = x(1)
    ! CHECK: :[[@LINE+1]]: scheduled
    call march(x)
    call march(y)
    print *, name, x(size(x)), y(size(y))
  end subroutine

  subroutine guard(x, step)
    real(8), intent(inout) :: x(:)
    integer, intent(in) :: step
    call march(x)
    if (step == 4) then
      print *, 'giving up at', x(size(x))
      stop
    end if
  end subroutine
end module

program main
  use fields
  implicit none
  real(8), allocatable :: u(:, :), v(:, :), a(:), b(:), c(:), d(:), e(:), f(:)
  integer :: step, i, n
  n = 40 + command_argument_count()
  allocate (u(n, n), v(n, n), a(n*n), b(n*n), c(n*n), d(n*n), e(9*n*n), f(n*n), source=1d0)
  do step = 1, 5
    ! CHECK: :[[@LINE+7]]: scheduled
    ! CHECK-NEXT: 1. call of 'guard' {{.*}} starts at once
    ! CHECK-NEXT: 2. call of 'advance' {{.*}} starts at once
    ! CHECK-NEXT: 3. call of 'advance' {{.*}} starts at once
    ! CHECK-NEXT: 4. loop {{.*}} starts after 2 ('a')
    ! CHECK-NEXT: static schedule
    ! CHECK-NEXT: its output is kept
    call guard(e, step)
    call advance(u, a, b, 1)
    call advance(v, c, d, 2)
    do i = 1, n*n
      f(i) = f(i) + a(i)
    end do
    print *, f(n), i
  end do
end program
