! A callee may set up its saved variables in its first call, if the first iteration makes that call.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare --fp=strict
program calls
  real(8) :: a(1000), g(10, 100), total, looked, counted, late, early, reset
  n = 10 + command_argument_count()
  total = 0
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: the first iteration runs alone
  do i = 1, 1000
    a(i) = looked(i + 6)
    total = total + a(i)
  end do
  print *, a, total, i
  ! CHECK: :[[@LINE+1]]: parallelized
  do j = 1, 100
    do i = 1, n
      call shift(g(i, j), i*j + 1)
    end do
  end do
  print *, g
  ! CHECK: :[[@LINE+1]]: sequential: '{{.*}}' is written
  do i = 1, 1000
    if (a(i) > 30) a(i) = late(i)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'calls'
  do i = 1, 1000
    a(i) = a(i) + counted(i)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: '{{.*}}' is written
  do i = 1, 1000
    a(i) = a(i) + early(i)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: '{{.*}}' is written
  do i = 1, 1000
    a(i) = a(i) + reset(i)
  end do
  print *, a
end

real(8) function looked(k)
  logical :: first = .true.
  real(8), save :: table(0:20000)
  if (first) then
    first = .false.
    do j = 0, 20000
      table(j) = mod(j*k, 41)
    end do
  end if
  looked = table(20000 - k)
end

subroutine shift(x, k)
  real(8) :: x
  save
  integer :: done = 0
  if (done == 0) then
    base = k
    done = 1
  end if
  x = base + k
end

real(8) function late(k)
  logical :: first = .true.
  integer, save :: base
  if (first) then
    base = k
    first = .false.
  end if
  late = base
end

real(8) function counted(k)
  logical :: first = .true.
  integer, save :: calls
  if (first) then
    calls = k
    first = .false.
  end if
  calls = calls + 1
  counted = calls
end

real(8) function early(k)
  logical :: first = .true.
  integer, save :: base
  early = 0
  if (k < 500) return
  if (first) then
    base = k
    first = .false.
  end if
  early = base
end

real(8) function reset(k)
  logical :: first = .true.
  integer, save :: base
  if (first) then
    base = k
    first = .false.
  end if
  reset = base
  if (mod(k, 100) == 0) first = .true.
end
