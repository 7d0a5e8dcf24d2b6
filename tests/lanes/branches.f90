! No lane computes what its iteration would not: the traps and the wild subscripts never happen.
! RUN: %verdicts
! RUN: %compare -O3 -march=native -ffpe-trap=invalid,zero
program branches
  integer, parameter :: n = 333
  real(8) :: x(n), y(n), table(4), s
  integer :: at(n), counts(0:9)
  call fill(x, n)
  call fill(table, 4)
  at = merge(2, 100000000, x > 0.5)
  y = 0

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'i' at line [[@LINE+1]] runs in {{[0-9]+}} lanes
  do i = 1, n
    s = x(i) - 0.5
    if (s > 0) then
      y(i) = sqrt(s)/s + table(at(i))*i
      if (y(i) > 50) y(i) = 50
    else
      s = sqrt(-s)/(x(i) + 1)
    end if
    x(i) = x(i)/2 + s/100
  end do
  call show(y, n)

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'i' at line [[@LINE+1]] runs in {{[0-9]+}} lanes
  do i = 1, n
    s = x(i)
    do k = 1, 100
      s = s*1.1
      if (s > 1) goto 10
    end do
    s = 0
10  y(i) = s
  end do
  call show(y, n)

  counts = 0
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'i' at line [[@LINE+1]] runs in {{[0-9]+}} lanes
  do i = 1, n
    if (x(i) < 0.2) cycle
    k = 5*sqrt(x(i))/(1 + x(i))
    counts(k) = counts(k) + 1
  end do
  print *, counts

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'i' at line [[@LINE+1]] cannot run in lanes: it has output
  do i = 1, n
    if (x(i) > 0.48) print *, i
  end do

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'i' at line [[@LINE+1]] cannot run in lanes: it has error reports that differ
  do i = 1, n
    if (x(i) > 1) then
      print *, 'too large at', i
      stop 2
    end if
    y(i) = sqrt(1 - x(i))
  end do

  x(200) = 2
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 'i' at line [[@LINE+1]] runs in {{[0-9]+}} lanes
  do i = 1, n
    if (x(i) > 1) then
      print *, 'too large'
      stop 3
    end if
    y(i) = sqrt(1 - x(i))
  end do
  call show(y, n)
end

include "../nests/Inputs/arrays.f90"
