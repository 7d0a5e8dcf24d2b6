! Reductions whose result does not depend on grouping.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fdefault-integer-8 -fno-automatic
program reductions
  implicit integer (a-z)
  dimension a(500)
  real :: x(500), low
  logical :: some, every
  a = [(mod(7*i, 31), i = 1, 500)]
  x = a - 10.5

  total = 3
  prod = 1
  bits = 5
  high = -1
  low = 0
  some = .false.
  every = .true.
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'total' is a reduction
  do i = 1, 500
    total = total + a(i) - 2
    if (mod(i, 50) == 0) prod = prod*(mod(a(i), 3) + 1)
    bits = ieor(bits, a(i)*i)
    high = max(high, a(i))
    if (x(i) < low) low = x(i)
    some = some .or. a(i)*i == 7
    every = every .and. i /= 499
  end do
  print *, total, prod, bits, high, low, some, every

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'total' is a reduction
  do i = 1, 500
    call accumulate(total, a(i))
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'total'
  do i = 1, 500
    total = a(i) - total
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'total'
  do i = 1, 500
    total = total + a(i)
    total = max(total, 40*i)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'total'
  do i = 1, 500
    total = total + a(i)
    a(i) = mod(total, 31)
  end do
  ! Each step truncates.
  ! CHECK: :[[@LINE+1]]: sequential: 'total'
  do i = 1, 500
    total = total + x(i)
  end do
  print *, total
end

subroutine accumulate(total, term)
  integer :: total, term
  total = total + term
end
