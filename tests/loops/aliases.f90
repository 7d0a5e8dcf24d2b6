! Arguments and members of COMMON may overlap, whatever the standard says.
! RUN: %verdicts
! RUN: %compare -O0
program aliases
  integer :: pool(300), gaps(5) = [100, 99, 1, 0, -1], left(100), right(100), first, second
  equivalence (left(2), right(1))
  common /block/ first(50), second(100)
  pool = [(mod(7*i, 31), i = 1, 300)]
  do k = 1, 5
    call add(pool(50), pool(50 + gaps(k)), 100)
    call multiply(pool(50), pool(49 + gaps(k)), 100)
  end do
  print *, pool

  left = 1
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, 99
    right(i) = left(i) + 1
  end do
  print *, left

  first = 1
  second = 2
  call overrun(50)
  call overrun(100)
  print *, first, second
end

subroutine add(x, y, n)
  integer :: x(n), y(n)
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: test: {{.*}} do not overlap
  do i = 1, n
    y(i) = mod(y(i) + x(i), 1009)
  end do
end

subroutine multiply(x, factor, n)
  integer :: x(n), factor
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: test: {{.*}} do not overlap
  do i = 1, n
    x(i) = mod(x(i)*factor + 1, 1009)
  end do
end

subroutine overrun(n)
  integer :: first, second
  common /block/ first(50), second(100)
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: test: the subscripts of 'first' stay in range
  do i = 1, n
    first(i) = second(i) + i
  end do
end
