! What stands between the sweeps of a time step: reports, timers, maxima and jumps.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -O0 -fcheck=bounds
! RUN: %sized -O3
! RUN: quern explain --min-work=0 --localize=off %s | FileCheck --check-prefix=OFF %s
! OFF-NOT: chained
! OFF: parallelized
! OFF-NOT: chained
include "Inputs/arrays.f90"

subroutine timed(n, m, u)
  real(8) :: u(n, m), f(n, m), top, t0, t1, spent
  character(20) :: line
  spent = 0
  do k = 1, 5
    top = 0
    ! CHECK: :[[@LINE+3]]: chained
    ! CHECK: each tile folds its own terms of 'top'
    ! CHECK: 'f' is contracted
    do j = 1, m
      do i = 1, n
        f(i, j) = u(i, j)/2 - 0.1
        top = max(top, abs(f(i, j)))
      end do
    end do
    call cpu_time(t0)
    call system_clock(count=iticks, count_rate=irate)
    print *, k, top
    if (mod(k, 2) == 0) print *, 'even'
    do j = 2, m
      u(:, j) = f(:, j) - f(:, j - 1)
    end do
    call cpu_time(time=t1)
    spent = spent + (t1 - t0)
  end do
  write (line, '(f9.3)') spent
end

! The time decides how long the loop goes on.
subroutine limited(n, m, u)
  real(8) :: u(n, m), f(n, m), t
  ! CHECK-NOT: chained
  do k = 1, 3
    f = u/2
    call cpu_time(t)
    u(:, 2:) = f(:, 2:) - f(:, :m - 1)
    if (t > 1d6) exit
  end do
end

! The second sweep needs the whole maximum.
subroutine scaled(n, m, u)
  real(8) :: u(n, m), f(n, m), top
  top = 1
  do j = 1, m
    do i = 1, n
      f(i, j) = u(i, j)*3
      top = max(top, abs(f(i, j)))
    end do
  end do
  do j = 1, m
    u(:, j) = f(:, j)/top
  end do
end

! What is printed exists only between the sweeps.
subroutine watched(n, m, u)
  real(8) :: u(n, m)
  u = u/2
  print *, u((n + 1)/2, (m + 1)/2)
  u = u + 0.25
end

! The later rounds skip the first sweep, and use what it has left.
subroutine entered(n, m, u)
  real(8) :: u(n, m), f(n, m)
  do k = 1, 3
    if (k > 1 .and. u(1, 1) > -9) go to 10
    f = u/2
10  continue
    u(:, 2:) = f(:, 2:) - f(:, :m - 1) + u(:, 2:)/4
  end do
end

! The steps that report run as they are written, and the bounds have different names.
subroutine periodic(n, m, m1, u)
  real(8) :: u(n, m + 9), f(n, m + 9), total
  f = 0
  k = 0
10 k = k + 1
  ! CHECK: :[[@LINE+4]]: chained
  ! CHECK: one seam joins the two ends
  ! CHECK: test: line [[@LINE+12]] does not execute
  ! CHECK: test: line [[@LINE+12]] does not execute
  do j = 1, m
    f(:, j) = u(:, j)/2 + u(:, j + 1)/3
  end do
  f(:, m + 1) = f(:, 1)
  if (mod(k, 3) /= 0) go to 20
  total = 0
  do j = 1, m
    total = total + f(1, j)
  end do
  ! It is the report.
  print *, k, total
20 if (k > 7) go to 30
  do j = 1, m1
    u(:, j) = f(:, j) + 0.1
  end do
  go to 10
30 continue
end

module halos
contains
  subroutine blend(to, from)
    real(8) :: to(:, :), from(:, :)
    to = to/2 + from/2
  end
end

! The callee counts from 1 what the caller counts from 0.
subroutine shifted(n, m)
  use halos
  real(8), allocatable :: u(:, :), f(:, :)
  allocate (u(n, 0:m + 1), f(n, 0:m + 1))
  call fill(u, size(u))
  do k = 1, 3
    ! CHECK: :[[@LINE+2]]: chained: the statements from here to line [[@LINE+7]]
    ! CHECK: one seam joins the two ends
    do j = 1, m
      f(:, j) = u(:, j - 1)/2 + u(:, j + 1)/3
    end do
    f(:, 0) = f(:, m)
    f(:, m + 1) = f(:, 1)
    call blend(u, f)
    print *, u(1, 0)
  end do
  call show(u, size(u))
end

! Only NaNs, or no terms at all, leave a maximum of magnitudes at its start.
subroutine undefined(n, m, u)
  real(8) :: u(n, m), f(n, m)
  f = sqrt(-1 - u**2)
  print *, maxval(abs(f)), maxval(abs(f(:, 2:1)))
  f(n, m) = -2
  print *, maxval(abs(f))
end

subroutine loud(n, m, u)
  real(8) :: u(n, m), f(n, m)
  do k = 1, 3
    f = u/2
    print *, k, n, m
    u(:, 2:) = f(:, 2:) - f(:, :m - 1)
  end do
end

! A chain's output keeps its order when the chain is called from a macrotask or a parallel loop.
subroutine beside(n, m)
  real(8) :: a(n*m), b(n*m), c(n*m, 3)
  call fill(a, n*m)
  call loud(n, m, a)
  call fill(b, n*m)
  call loud(m, n, b)
  c = 0.5
  do k = 1, 3
    call loud(n*m/k, k, c(1, k))
  end do
  print *, a(n*m), b(n*m), c(n*m/3 + 1, :)
end

subroutine among(n, m)
  real(8) :: a(n*m), b(n*m), u(n, m), f(n, m)
  call fill(u, n*m)
  call fill(a, n*m)
  print *, 'before'
  call fill(b, n*m)
  print *, b(n*m)
  f = u/2
  print *, 'between'
  u(:, 2:) = f(:, 2:) - f(:, :m - 1)
  call fill(a, n*m)
  print *, a(n*m), u(n, m)
end

subroutine formats(n, m, u, iunit)
  real(8) :: u(n, m), f(n, m)
  integer :: list(3)
  character(12) :: label
  list = [n, m, 7]
  do k = 1, 3
    ! CHECK: :[[@LINE+1]]: chained: the statements from here to line [[@LINE+5]]
    f = u/2
    write (iunit, 900) k, list
    write (*, '(i3, a)', advance='no') k, ' of'
    print *, 3
    u(:, 2:) = f(:, 2:) - f(:, :m - 1)
    if (u(1, 1) > 1d9) exit
    f = u/2
    print *, (list(i) + k, i = 1, 3), 'end'
    u(:, 2:) = f(:, 2:) - f(:, :m - 1)
    if (u(1, 1) > 1d9) exit
    f = u/2
    write (label, '(i5)') k
    print *, label
    flush (6)
    u(:, 2:) = f(:, 2:) - f(:, :m - 1)
    if (u(1, 1) > 1d9) exit
    f = u/2
    print *, (k, i = 1, min(n, 9))
    u(:, 2:) = f(:, 2:) - f(:, :m - 1)
  end do
900 format (4i6)
end

program steps
  real(8), allocatable :: u(:)
  integer, parameter :: sizes(2, 6) = reshape([1, 1, 3, 2, 5, 17, 4, 60, 30, 101, 400, 900], [2, 6])
  do number = 1, 6
    n = sizes(1, number)
    m = sizes(2, number)
    allocate (u(n*(m + 9)))
    call fill(u, size(u))
    call timed(n, m, u)
    call show(u, size(u))
    call limited(n, m, u)
    call show(u, size(u))
    call scaled(n, m, u)
    call show(u, size(u))
    call watched(n, m, u)
    call entered(n, m, u)
    do m1 = m - 15, m + 9, 4
      call periodic(n, m, m1, u)
      call show(u, size(u))
    end do
    call shifted(n, m)
    call undefined(n, m, u)
    call among(n, m)
    call formats(n, m, u, 6)
    call show(u, size(u))
    if (n < 100) call beside(n, m)
    deallocate (u)
  end do
end
