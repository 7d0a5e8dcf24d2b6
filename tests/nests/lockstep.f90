! The threads stay in a time loop of short loops, and wait only where a dependence needs it.
! RUN: %verdicts
! RUN: %compare
! RUN: %sized -O3
! RUN: %S/../loops/Inputs/compare %t %s --regrouped -ffp-contract=off
module state
  real(8) :: clock = 0, scale = 1
end

program lockstep
  integer :: sizes(7) = [0, 1, 2, 7, 30, 257, 3000]
  do i = 1, size(sizes)
    call waits(sizes(i))
    call folds(sizes(i))
    call reports(sizes(i))
    call moves(sizes(i))
    call converges(sizes(i), 3)
    call converges(sizes(i), 5000)
    call refusals(sizes(i))
  end do
end

subroutine waits(n)
  real(8) :: a(0:n + 1), b(0:n + 1), c(n), d(n)
  a = [(mod(i, 7), i = 0, n + 1)]
  b = 0
  d = 1
  ! CHECK: lockstep.f90:[[@LINE+7]]: sequential
  ! CHECK-NEXT: the threads stay in it and run them in lockstep
  ! CHECK-NEXT: line [[@LINE+6]] is divided, and follows {{.*}}its neighbours in line [[@LINE+12]]
  ! CHECK-NEXT: line [[@LINE+8]] is divided, and follows its own iterations of line [[@LINE+5]], all of line [[@LINE+11]]
  ! CHECK-NEXT: line [[@LINE+10]] is divided
  ! CHECK-NEXT: line [[@LINE+12]] runs on one thread

  do k = 1, 520
    do i = 1, n
      b(i) = (a(i - 1) + a(i + 1))/2
    end do
    do i = 1, n
      c(i) = b(i)/3 + 1
    end do
    do i = n, 1, -1
      a(i) = b(i)/2 + c(n + 1 - i)/4
    end do
    a(0) = a(n)/2
  end do
  print *, a(0), a(1), a(n/2), a(n), k
end

subroutine folds(n)
  use state
  real(8) :: x(n), top, total, previous
  x = [(mod(i, 11), i = 1, n)]
  previous = 1
  hits = 0
  ! CHECK: lockstep.f90:[[@LINE+3]]:
  ! CHECK: in lockstep
  ! CHECK-NEXT: each thread gets all of 'top'
  do k = 1600, 1, -3
    top = 0
    call survey(n, x, top, m)
    clock = clock + 0.5d0
    if (top > previous) scale = scale/2
    previous = top
    do i = 1, n
      x(i) = x(i)/(1 + top) + scale*m + mod(i*k, 5)
    end do
  end do
  print *, clock, scale, previous, m, x(1:n:1000)
  do k = 1, 50
    total = 0
    do i = 1, n
      total = total + x(i)/7
    end do
    do i = 1, n
      x(i) = x(i)/2 + total/n
    end do
  end do
  print *, 'bits', total
  print '(es14.6)', total
end

subroutine survey(n, x, top, m)
  real(8) :: x(n), top
  m = 0
  do j = 1, n
    top = max(top, abs(x(j)))
    if (x(j) > 2) m = m + 1
  end do
end

subroutine reports(n)
  real(8) :: u(20, 0:n + 1), v(20, 0:n + 1), first
  real :: start, spent, times(2)
  u = 1
  v = 2
  spent = 0
  ! CHECK: lockstep.f90:[[@LINE+2]]: sequential
  ! CHECK-NEXT: lockstep
  do k = 1, 500
    start = second()
    do j = 1, n
      do i = 2, 19
        v(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/5 + j
      end do
    end do
    spent = spent + etime(times) - start
    if (mod(k, 150) == 0) then
      print '(i4, 4es24.16)', k, (v(3, j), j = 0, n, 997)
      call random_number(first)
    end if
    u(2:19, 1:n) = v(2:19, 1:n)
  end do
  print *, u(5, n), spent > -1e9
end

! The loops' bounds change from step to step, and some do not always run.
subroutine moves(n)
  real(8) :: a(-3:n + 40), b(-3:n + 40), middle
  a = [(mod(i, 5), i = -3, n + 40)]
  b = 0
  ! CHECK: lockstep.f90:[[@LINE+2]]: sequential
  ! CHECK-NEXT: lockstep
  do k = 1, 510
    low = mod(7*k, 30)
    middle = a(n/2)
    do i = low, low + n, 2
      b(i) = a(i - 3) + a(i + 3)/2 + middle/8
    end do
    if (mod(k, 3) /= 0) then
      do i = 1, n
        a(i) = (b(i - 1) + b(i + 2))/4 + 1
      end do
    end if
  end do
  print *, a(1), a(n/2), b(n), middle
end

subroutine converges(n, most)
  real(8) :: u(0:n + 1), v(0:n + 1), change
  u = [(mod(i, 9), i = 0, n + 1)]
  ! CHECK: lockstep.f90:[[@LINE+2]]: sequential
  ! CHECK-NEXT: in lockstep
  do k = 1, most
    change = 0
    do i = 1, n
      v(i) = 0.49d0*(u(i - 1) + u(i + 1))
      change = max(change, abs(v(i) - u(i)))
    end do
    do i = 1, n
      u(i) = v(i)
    end do
    if (change < 1d-4) then
      print *, 'converged', k
      exit
    end if
    if (mod(k, 100) == 0) print *, change
  end do
  print *, k, change, u(n/2)
end

subroutine refusals(n)
  real(8) :: a(0:n), b(0:n), last
  a = 1
  b = 2
  last = 0
  ! CHECK: lockstep.f90:[[@LINE+1]]:
  do k = 1, 5
    do i = 1, n
      b(i) = b(i - 1)/2 + a(n + 1 - i)
    end do
    do i = 1, n
      a(i) = b(n + 1 - i)/3
    end do
  end do
  ! CHECK-NOT: lockstep{{$}}
  do k = 1, 5
    do i = 1, n
      if (a(i) > 1) last = a(i)
    end do
    do i = 1, n
      a(i) = a(i)/2 + last
    end do
  end do
  print *, a(n), b(n), last
end
