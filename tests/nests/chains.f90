! Consecutive loops run on one part of their arrays at a time, and temporaries shrink to a few rows.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized -O3
module fluxes
  real(8), allocatable :: east(:, :), north(:, :)
end

program chains
  use fluxes
  integer :: sizes(8) = [0, 1, 2, 7, 13, 30, 61, 700]
  do i = 1, size(sizes)
    n = sizes(i)
    allocate (east(0:n + 1, 0:n + 1), north(0:n + 1, 0:n + 1))
    call sequences(n, n*n)
    call periodic(n, 1 + mod(5*i, 12))
    call reshaped(n, n + 2)
    call reshaped(n, n + 5)
    deallocate (east, north)
  end do
end

subroutine sequences(n, long)
  real(8) :: u(0:n + 1, 0:n + 1), f(n, 0:n), g(n, 0:n), x(long), y(long), t(long), top
  call fill(u, size(u))
  call fill(x, size(x))

  ! CHECK: :[[@LINE+4]]: chained: the statements from here to line [[@LINE+9]]
  ! CHECK-NEXT: tiles of (j) at
  ! CHECK-NEXT: threads work side by side along 'j', and then on the seams
  ! CHECK: 'f' is contracted
  do j = 0, n
    do i = 1, n
      f(i, j) = u(i, j + 1) - u(i, j)
    end do
  end do
  do j = 1, n
    do i = 1, n
      u(i, j) = u(i, j) + (f(i, j) - f(i, j - 1))/4
    end do
  end do
  call show(u, size(u))

  ! CHECK: :[[@LINE+2]]: chained
  ! CHECK: 't' is contracted
  t = x*x + 1
  y = t - x/t
  x = y/t
  call show(x, size(x))
  call show(y, size(y))

  ! What is read afterwards is kept whole.
  top = 0
  ! CHECK: :[[@LINE+3]]: chained
  ! CHECK-NOT: contracted
  ! CHECK: 'top' is a reduction
  do j = 0, n
    do i = 1, n
      g(i, j) = u(i, j + 1) + u(i, j)
    end do
  end do
  do j = 1, n
    do i = 1, n
      top = max(top, g(i, j) - g(i, j - 1))
    end do
  end do
  print *, top
  call show(g, size(g))

  ! The second loop reads the rows in the opposite order.
  ! CHECK-NOT: chained
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, long
    y(j) = x(j)/3
  end do
  do j = 1, long
    x(j) = y(long + 1 - j) + y(j)
  end do
  call show(x, size(x))

  ! The second needs the whole of the first.
  ! CHECK-NOT: chained
  do j = 1, long
    top = max(top, x(j))
  end do
  do j = 1, long
    x(j) = x(j)/top
  end do
  call show(x, size(x))
end

subroutine periodic(n, steps)
  real(8) :: h(0:n + 1, 0:n + 1)
  integer :: steps
  call fill(h, size(h))
  ! CHECK: :[[@LINE+2]]: chained
  ! CHECK: one seam joins the two ends
  do k = 1, steps
    call wrap(h, n)
    call flow(h, n)
    call update(h, n)
  end do
  call show(h, size(h))

  do k = 1, steps
    ! CHECK: :[[@LINE+3]]: chained
    ! CHECK-DAG: 'east' is contracted
    ! CHECK-DAG: 'north' is contracted
    call wrap(h, n)
    call flow(h, n)
    call update(h, n)
    if (h(1, 1) < 0) exit
  end do
  call show(h, size(h))
end

subroutine reshaped(n, lead)
  real(8), allocatable :: a(:, :), b(:, :)
  allocate (a(0:lead - 1, 0:n + 1), b(0:n + 1, 0:n + 1))
  call fill(a, size(a))
  ! The callee's rows are the caller's only if `lead` is n + 2, which is tested.
  do k = 1, 2
    ! CHECK: :[[@LINE+1]]: chained
    call wrap(a, n)
    do j = 0, n + 1
      b(:, j) = a(0:n + 1, j)/2
    end do
    call show(b, size(b))
  end do
end

subroutine wrap(h, n)
  real(8) :: h(0:n + 1, 0:n + 1)
  do j = 1, n
    h(0, j) = h(n, j)
    h(n + 1, j) = h(1, j)
  end do
  h(:, 0) = h(:, n)
  h(:, n + 1) = h(:, 1)
end

subroutine flow(h, n)
  use fluxes
  real(8) :: h(0:n + 1, 0:n + 1)
  do j = 0, n
    do i = 0, n
      east(i, j) = h(i + 1, j) - h(i, j)
      north(i, j) = h(i, j + 1) - h(i, j)
    end do
  end do
end

subroutine update(h, n)
  use fluxes
  real(8) :: h(0:n + 1, 0:n + 1)
  do j = 1, n
    do i = 1, n
      h(i, j) = h(i, j) + (east(i, j) - east(i - 1, j) + north(i, j) - north(i, j - 1))/8
    end do
  end do
end

include "Inputs/arrays.f90"
